# `make test-guest` runs each test below as root in a freshly booted guest; it passes by exiting with 0.
#   tests/guest/GUEST/*.c           linked statically against the library
#   tests/guest/GUEST/*.sh          run by busybox's sh -e, with timetrace and the programs on PATH
#   tests/guest/GUEST/programs/*.c  for those scripts to run
# The arm64 guest has a PMU; the x86 guest has SMT, CPU hotplug and Python. ONLY=text picks tests by path.
# A test may add to the kernel's command line with a comment such as "kernel arguments: isolcpus=3".
GUEST_SYSTEMS ?= build/guest-systems
GUEST_TESTS := $(call only,$(sort $(wildcard tests/guest/*/*.c tests/guest/*/*.sh)))
GUESTS := $(sort $(notdir $(patsubst %/,%,$(dir $(GUEST_TESTS)))))
GUEST_TOOLS_arm64 := aarch64-linux-gnu-
GUEST_TOOLS_x86 := x86_64-linux-gnu-

.PHONY: test-guest guest-programs
test-guest: $(GUESTS:%=guest-for-%)
	@python3 -B tests/guest/boot.py --systems '$(GUEST_SYSTEMS)' --jobs $(JOBS) $(GUEST_TESTS)

guest-for-%:
	@tests/guest/prepare.sh $* '$(GUEST_SYSTEMS)/$*' $(GUEST_TOOLS_$*)gcc
	@$(MAKE) --no-print-directory $(if $(findstring -j,$(MAKEFLAGS)),,-j$(JOBS)) guest-programs GUEST=$* \
		BUILD=build/guest-$* CC=$(GUEST_TOOLS_$*)gcc AR=$(GUEST_TOOLS_$*)ar CFLAGS=-O2 LDFLAGS=-static

ifdef GUEST
GUEST_PROGRAMS := $(patsubst %.c,$(BUILD)/%,$(filter tests/guest/$(GUEST)/%.c,$(GUEST_TESTS)) \
	$(wildcard tests/guest/$(GUEST)/programs/*.c))

guest-programs: $(COMMAND) $(GUEST_PROGRAMS)
	@:

$(GUEST_PROGRAMS): $(BUILD)/%: %.c $(STATIC_LIBRARY)
	$(call show,CC) $(CC) $(INTERNAL_INCLUDES) -Itests $(USER_CFLAGS) $(EXTRA_FLAGS) $(LDFLAGS) $< $(STATIC_LIBRARY) \
		$(EXTRA_LIBS) -o $@

-include $(GUEST_PROGRAMS:=.d)
endif
