FLIGHT := $(BUILD)/tests/lib/runtime

$(FLIGHT)/programs/stepping: EXTRA_LIBS = -Wl,-z,now,--wrap=pthread_sigmask,--wrap=madvise,--wrap=tt_clock_anchor,--wrap=tt_clock_glance,--wrap=tt_clock_raw_ns
$(FLIGHT)/programs/starved: EXTRA_LIBS = -Wl,--wrap=madvise
# The compiler must not assume what malloc does in the file that defines it.
$(FLIGHT)/programs/allocator: EXTRA_FLAGS = -fno-builtin
$(FLIGHT)/programs/loader: EXTRA_LIBS = -ldl
$(FLIGHT)/programs/loader: | $(FLIGHT)/shared_plugin.so $(FLIGHT)/static_plugin.so

$(FLIGHT)/programs/guest: $(BUILD)/libPerfUtils.a
$(FLIGHT)/programs/guest: private EXTRA_FLAGS = -Icwrapper/include
$(FLIGHT)/programs/guest: private EXTRA_LIBS = $(BUILD)/libPerfUtils.a \
	-Wl,--wrap=pthread_atfork,--wrap=atexit,--wrap=pthread_create

link_plugin = $(CC) -shared -fPIC -Itests $(USER_CFLAGS) $(LDFLAGS) $< $(1) -o $@

$(FLIGHT)/shared_plugin.so: tests/lib/runtime/plugin.c $(SHARED_LIBRARY)
	$(call show,CC) $(call link_plugin,-L$(BUILD) -ltimetrace -Xlinker -rpath=$(abspath $(BUILD)))

$(FLIGHT)/static_plugin.so: tests/lib/runtime/plugin.c $(STATIC_LIBRARY)
	$(call show,CC) $(call link_plugin,$(STATIC_LIBRARY))

# The same scenarios ten times as long, and with a signal at every instruction rather than at a sample.
.PHONY: test-flight
test-flight:
	@THOROUGH=1 $(MAKE) --no-print-directory test ONLY=tests/lib/runtime
