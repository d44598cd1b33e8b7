# Tests that need other software. TRACE_PROCESSOR is Perfetto's trace_processor_shell, and CHROMIUM a browser.
TRACE_PROCESSOR ?= trace_processor_shell
CHROMIUM ?= chromium
EXPORT_TEST_PROGRAMS := $(filter $(BUILD)/tests/tool/export/%,$(C_TEST_PROGRAMS))

.PHONY: test-perfetto test-browser
test-perfetto: EXPORT_TEST := tests/tool/export/in_perfetto.py
test-browser: EXPORT_TEST := tests/tool/report/in_browser.py
test-perfetto test-browser: all examples $(EXPORT_TEST_PROGRAMS)
	@BUILD='$(BUILD)' CFLAGS='$(CFLAGS)' TRACE_PROCESSOR='$(TRACE_PROCESSOR)' CHROMIUM='$(CHROMIUM)' \
		python3 tests/support/run.py $(EXPORT_TEST)
