LIVE := $(BUILD)/tests/tool/live

$(LIVE)/programs/patient $(LIVE)/programs/host: private EXTRA_LIBS = -ldl
$(LIVE)/programs/patient $(LIVE)/programs/host: | $(FLIGHT)/shared_plugin.so $(FLIGHT)/static_plugin.so

# A sanitizer cannot be linked statically.
test-programs: $(if $(findstring -fsanitize,$(CFLAGS)),,$(LIVE)/static_patient)

$(LIVE)/static_patient: tests/tool/live/programs/patient.c $(STATIC_LIBRARY)
	$(call show,CC) $(CC) -Itests -DNO_PLUGINS $(USER_CFLAGS) $(LDFLAGS) -static -s $< $(STATIC_LIBRARY) -o $@
