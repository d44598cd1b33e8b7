# The library that `timetrace run --waits` preloads. It wraps functions of glibc, and is built only for that.
WAIT_HOOK_OBJECTS := $(call objects_of,src/hooks,waits)
WAIT_HOOKS := $(BUILD)/libtimetrace-waits.so
# Its private copy of the library, from an archive so that the linker can hide every symbol.
WAIT_COMPANION := $(BUILD)/src/hooks/waits/companion.a
WAIT_TARGET := $(shell echo '__GLIBC__ __x86_64__' | \
	$(CC) $(CPPFLAGS) $(CFLAGS) -include features.h -E -P -xc - 2>/dev/null | tail -n 1)
WAIT_VERSIONS := $(if $(filter 1,$(word 2,$(WAIT_TARGET))),src/hooks/waits/versions.map)

ifeq ($(word 1,$(WAIT_TARGET)),2)
all: $(WAIT_HOOKS)
endif

# Fortified and 64-bit headers would rename the very functions that these files define.
$(WAIT_HOOK_OBJECTS): $(BUILD)/%.o: %.c
	$(call show,CC) $(CC) -Isrc/hooks $(SOURCE_CFLAGS) -DTT_STATIC_TLS -ftls-model=initial-exec -fno-plt \
		-fasynchronous-unwind-tables -U_FORTIFY_SOURCE -Wp,-U_FORTIFY_SOURCE -U_FILE_OFFSET_BITS -U_TIME_BITS -c $< -o $@

$(WAIT_COMPANION): $(SHARED_OBJECTS)
	$(call show,AR) rm -f $@; $(AR) qcs $@ $^

# now: binding a symbol late takes a kilobyte of a stack that may be small.
$(WAIT_HOOKS): $(WAIT_HOOK_OBJECTS) $(WAIT_COMPANION) $(WAIT_VERSIONS)
	$(call show,LD) $(CC) -shared -pthread $(CFLAGS) $(LDFLAGS) -Wl,-z,nodelete,-z,now,--gc-sections,--exclude-libs,ALL \
		$(WAIT_VERSIONS:%=-Wl,--version-script=%) $(WAIT_HOOK_OBJECTS) $(WAIT_COMPANION) -ldl -o $@

$(BUILD)/tests/hooks/test_wait_parts: EXTRA_FLAGS += -Isrc/hooks

$(BUILD)/bench/bench_waits: | $(BUILD)/bench/locks
$(BUILD)/bench/locks: bench/programs/locks.c $(BENCH_SUPPORT)
	$(build_helper) -ldl
