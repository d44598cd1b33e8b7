# Everything is built under $(BUILD). Each file in mk/ adds one group of targets.
BUILD ?= build
CFLAGS ?= -O2 -g
CXXFLAGS ?= $(CFLAGS)

VERSION := $(shell sed -n 's/^.define TIMETRACE_VERSION "\(.*\)"/\1/p' include/timetrace/detail/api.h)
SONAME := libtimetrace.so.$(firstword $(subst ., ,$(VERSION)))

# In dependency order: a folder uses only those before it. The lists are src/lib, src/hooks and src/tool.
LIBRARY_FOLDERS := base format clock cpu pmu record read ttrace write runtime counters stats harness
HOOK_FOLDERS := functions waits
COMMAND_FOLDERS := live import symbols analyze align export report top benchmarks sample launch doctor icache cli

WARNINGS := -Wall -Wextra -Wshadow $(if $(WERROR),-Werror)
C_WARNINGS := $(WARNINGS) -Wstrict-prototypes -Wmissing-prototypes -Wvla
# As a user's program is compiled, and as our own sources are.
USER_CFLAGS = -std=c11 -D_GNU_SOURCE -Iinclude -pthread $(C_WARNINGS) -MMD -MP $(CPPFLAGS) $(CFLAGS)
USER_CXXFLAGS = -std=c++11 -Iinclude -pthread $(WARNINGS) -MMD -MP $(CPPFLAGS) $(CXXFLAGS)
# `make CHECKED=1` turns on the assertions of base/assert.h.
SOURCE_CFLAGS = -Isrc/lib -DTIMETRACE_BUILDING_LIBRARY_ -fPIC -fvisibility=hidden $(if $(CHECKED),-DTT_CHECKED) $(USER_CFLAGS)
INTERNAL_INCLUDES := -Isrc/lib -Isrc/tool

objects_of = $(patsubst %.c,$(BUILD)/%.o,$(sort $(wildcard $(2:%=$(1)/%/*.c))))
LIBRARY_OBJECTS := $(call objects_of,src/lib,$(LIBRARY_FOLDERS))
# The shared library has static TLS, which never allocates. The static library must not ask for that, or every plugin
# that holds it would use up the little there is. So the folders with thread-local variables are compiled twice.
TLS_OBJECTS := $(call objects_of,src/lib,base runtime counters)
SHARED_OBJECTS := $(foreach object,$(LIBRARY_OBJECTS),$(if $(filter $(object),$(TLS_OBJECTS)),$(object:.o=-shared.o),$(object)))
COMMAND_OBJECTS := $(call objects_of,src/tool,$(COMMAND_FOLDERS))

STATIC_LIBRARY := $(BUILD)/libtimetrace.a
SHARED_LIBRARY := $(BUILD)/libtimetrace.so
COMMAND := $(BUILD)/timetrace
# The command's code without main(), for tests, fuzzers and benchmarks.
COMMAND_LIBRARY := $(BUILD)/libcommand.a

# `make V=1` shows whole commands.
show = $(if $(V),,@printf '  %-4s %s\n' $(1) $@;) mkdir -p $(@D);

# Before 2.34, glibc has threads and dlopen in libraries of their own. Each of our archives is then a linker script
# that names those beside the real archive, so that users' link lines need no more.
SPLIT_LIBC := $(shell echo '__GLIBC__ __GLIBC_MINOR__' | $(CC) $(CPPFLAGS) $(CFLAGS) -include features.h -E -P -xc - \
	2>/dev/null | awk 'NF == 2 && $$1 == 2 && $$2 < 34')
archive = rm -f $@ $(@:.a=-objects.a); $(AR) qcs $(if $(SPLIT_LIBC),$(@:.a=-objects.a),$@) $^ \
	$(if $(SPLIT_LIBC),&& sh packaging/archive-script.sh "$$(cd $(@D) && pwd)" $(basename $(@F)) > $@)

.PHONY: all clean
.DELETE_ON_ERROR:
all: $(STATIC_LIBRARY) $(SHARED_LIBRARY) $(COMMAND)

$(BUILD)/src/lib/%.o: src/lib/%.c
	$(call show,CC) $(CC) $(SOURCE_CFLAGS) -c $< -o $@

$(BUILD)/src/lib/%-shared.o: src/lib/%.c
	$(call show,CC) $(CC) $(SOURCE_CFLAGS) -DTT_STATIC_TLS -ftls-model=initial-exec -c $< -o $@

$(BUILD)/src/tool/%.o: src/tool/%.c
	$(call show,CC) $(CC) -Isrc/tool $(LIBRARY_DEFINES) $(SOURCE_CFLAGS) -c $< -o $@

$(STATIC_LIBRARY): $(LIBRARY_OBJECTS)
	$(call show,AR) $(archive)

$(COMMAND_LIBRARY): $(filter-out %/cli/main.o,$(COMMAND_OBJECTS))
	$(call show,AR) rm -f $@; $(AR) qcs $@ $^

# nodelete: thread destructors and exit handlers point into the library.
$(SHARED_LIBRARY).$(VERSION): $(SHARED_OBJECTS) src/lib/timetrace.map
	$(call show,LD) $(CC) -shared -pthread $(CFLAGS) $(LDFLAGS) -Wl,-soname,$(SONAME) -Wl,-z,nodelete -Wl,--gc-sections \
		-Wl,--version-script=src/lib/timetrace.map $(SHARED_OBJECTS) -ldl -o $@

$(SHARED_LIBRARY): $(SHARED_LIBRARY).$(VERSION)
	$(call show,LN) ln -sf $(<F) $(BUILD)/$(SONAME); ln -sf $(<F) $@

$(COMMAND): $(BUILD)/src/tool/cli/main.o $(COMMAND_LIBRARY) $(STATIC_LIBRARY)
	$(call show,LD) $(CC) -pthread $(CFLAGS) $(LDFLAGS) $^ $(COMMAND_LIBS) -o $@

clean:
	rm -rf build

# Later files may use the variables of these.
FIRST_PARTS := mk/libraries.mk mk/examples.mk mk/test.mk
include $(FIRST_PARTS) $(filter-out $(FIRST_PARTS),$(sort $(wildcard mk/*.mk)))
-include $(wildcard $(foreach folder,src tests bench examples cwrapper,\
	$(addprefix $(BUILD)/$(folder)/,*.d */*.d */*/*.d */*/programs/*.d)))
