# tests/FOLDER/test_*.c    a cmocka program, which may use internal headers
# tests/FOLDER/test_*.py   a unittest module, which drives the command and the programs
# tests/FOLDER/programs/*  C and C++ programs for those modules to run
# `make test ONLY=text` runs the tests whose path holds that text, and `REPEAT=150` runs each that often.
in_tests = $(wildcard tests/*/$(1) tests/lib/*/$(1) tests/tool/*/$(1))
UNIT_TESTS := $(patsubst %.c,$(BUILD)/%,$(call in_tests,test_*.c))
SCRIPT_TESTS := $(call in_tests,test_*.py)
C_TEST_PROGRAMS := $(patsubst %.c,$(BUILD)/%,$(call in_tests,programs/*.c))
CXX_TEST_PROGRAMS := $(patsubst %.cc,$(BUILD)/%,$(call in_tests,programs/*.cc))
TEST_SUPPORT := $(patsubst %.c,$(BUILD)/%.o,$(wildcard tests/support/*.c))
# Where needs.sh unpacks cmocka if the system has none.
CMOCKA := $(abspath $(BUILD))/cmocka
CMOCKA_CFLAGS = $(if $(wildcard $(BUILD)/cmocka/include),-isystem '$(CMOCKA)/include')
RUN_PATH = -Wl,-rpath,'$(CMOCKA)/lib'
CMOCKA_LIBS = $(if $(wildcard $(BUILD)/cmocka/lib),-L'$(CMOCKA)/lib' $(RUN_PATH)) -lcmocka
JOBS ?= $(shell nproc)
REPEAT ?= 1

only = $(if $(ONLY),$(foreach path,$(1),$(if $(findstring $(ONLY),$(path)),$(path))),$(1))

.PHONY: test test-programs
test-programs: all examples $(call only,$(UNIT_TESTS)) $(C_TEST_PROGRAMS) $(CXX_TEST_PROGRAMS)

test:
	@CC='$(CC)' CXX='$(CXX)' tests/support/needs.sh '$(BUILD)/cmocka' $(if $(EMULATOR),,$(MISSING_PACKAGES))
	@$(MAKE) --no-print-directory $(if $(findstring -j,$(MAKEFLAGS)),,-j$(JOBS)) test-programs
	@BUILD='$(BUILD)' CC='$(CC)' CXX='$(CXX)' CFLAGS='$(CFLAGS)' EMULATOR='$(EMULATOR)' LIBRARIES='$(FOUND_LIBRARIES)' \
		python3 tests/support/run.py --jobs $(JOBS) --repeat $(REPEAT) $(call only,$(SCRIPT_TESTS) $(UNIT_TESTS))

$(TEST_SUPPORT): $(BUILD)/%.o: %.c
	$(call show,CC) $(CC) $(INTERNAL_INCLUDES) -Itests $(CMOCKA_CFLAGS) $(USER_CFLAGS) -c $< -o $@

$(UNIT_TESTS): $(BUILD)/%: %.c $(TEST_SUPPORT) $(COMMAND_LIBRARY) $(STATIC_LIBRARY)
	$(call show,CC) $(CC) $(INTERNAL_INCLUDES) -Itests $(CMOCKA_CFLAGS) $(USER_CFLAGS) $(EXTRA_FLAGS) $(LDFLAGS) $< \
		$(TEST_SUPPORT) $(COMMAND_LIBRARY) $(STATIC_LIBRARY) $(CMOCKA_LIBS) $(EXTRA_LIBS) $(COMMAND_LIBS) -o $@

$(C_TEST_PROGRAMS): $(BUILD)/%: %.c $(COMMAND_LIBRARY) $(STATIC_LIBRARY)
	$(call show,CC) $(CC) $(INTERNAL_INCLUDES) -Itests $(USER_CFLAGS) $(EXTRA_FLAGS) $(LDFLAGS) $< \
		$(COMMAND_LIBRARY) $(STATIC_LIBRARY) $(EXTRA_LIBS) -o $@

$(CXX_TEST_PROGRAMS): $(BUILD)/%: %.cc $(STATIC_LIBRARY)
	$(call show,CXX) $(CXX) $(USER_CXXFLAGS) $(EXTRA_FLAGS) $(LDFLAGS) $< $(STATIC_LIBRARY) $(EXTRA_LIBS) -o $@
