# PerfUtils' interfaces. Their archive is its users' whole link line, so it holds the library too.
CWRAPPER_OBJECTS := $(patsubst %.c,$(BUILD)/%.o,$(sort $(wildcard cwrapper/src/*.c)))
CWRAPPER_LIBRARY := $(BUILD)/libPerfUtils.a

all: $(CWRAPPER_LIBRARY)

$(CWRAPPER_OBJECTS): $(BUILD)/%.o: %.c
	$(call show,CC) $(CC) -Icwrapper/include $(SOURCE_CFLAGS) -c $< -o $@

$(CWRAPPER_LIBRARY): $(CWRAPPER_OBJECTS) $(LIBRARY_OBJECTS)
	$(call show,AR) $(archive)

CWRAPPER_USERS := $(BUILD)/bench/bench_cwrapper \
	$(filter $(BUILD)/tests/cwrapper/%,$(UNIT_TESTS) $(C_TEST_PROGRAMS) $(CXX_TEST_PROGRAMS))
$(CWRAPPER_USERS): $(CWRAPPER_LIBRARY)
$(CWRAPPER_USERS): private EXTRA_FLAGS = -Icwrapper/include
$(CWRAPPER_USERS): private EXTRA_LIBS = $(CWRAPPER_LIBRARY)
$(BUILD)/tests/cwrapper/test_cache_misses: private EXTRA_LIBS += -Wl,--wrap=syscall
$(BUILD)/tests/cwrapper/programs/mock_client: private EXTRA_FLAGS = \
	-Icwrapper/include/PerfUtils -DTESTING -fno-access-control
lint: TIDY_FLAGS += -Icwrapper/include/PerfUtils -fno-access-control

CWRAPPER_LOOPS := $(BUILD)/bench/cwrapper_loops.o
$(BUILD)/bench/bench_cwrapper: $(CWRAPPER_LOOPS)
$(BUILD)/bench/bench_cwrapper: private EXTRA_LIBS = $(CWRAPPER_LOOPS) $(CWRAPPER_LIBRARY)
$(CWRAPPER_LOOPS): bench/programs/cwrapper_loops.cc
	$(call show,CXX) $(CXX) -Ibench -Icwrapper/include -fno-exceptions $(USER_CXXFLAGS) -c $< -o $@
