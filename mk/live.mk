LIVE := $(BUILD)/tests/tool/live

$(LIVE)/programs/patient $(LIVE)/programs/host: private EXTRA_LIBS = -ldl
$(LIVE)/programs/patient $(LIVE)/programs/host: | $(FLIGHT)/shared_plugin.so $(FLIGHT)/static_plugin.so

# A sanitizer cannot be linked statically.
test-programs: $(if $(findstring -fsanitize,$(CFLAGS)),,$(LIVE)/static_patient)

$(LIVE)/static_patient: tests/tool/live/programs/patient.c $(STATIC_LIBRARY)
	$(call show,CC) $(CC) -Itests -DNO_PLUGINS $(USER_CFLAGS) $(LDFLAGS) -static -s $< $(STATIC_LIBRARY) -o $@

WITH_PERFUTILS := $(BUILD)/tests/lib/record/test_selection $(BUILD)/bench/bench_sites
$(WITH_PERFUTILS): $(BUILD)/libPerfUtils.a
$(WITH_PERFUTILS): private EXTRA_FLAGS = -Icwrapper/include
$(WITH_PERFUTILS): private EXTRA_LIBS = $(BUILD)/libPerfUtils.a
