# The programs that bench_record and bench_server run. A peer is measured only if it is installed.
HELPERS := $(addprefix $(BUILD)/bench/,events-static events-shared instructions-static instructions-shared \
	start-empty start-searching start-static start-shared accuracy short_threads)
QUILL_INCLUDE ?= $(patsubst %/quill,%,$(firstword $(wildcard $(addsuffix /include/quill,$(CONDA_PREFIX) /usr/local /usr))))
HAS_LTTNG := $(and $(wildcard /usr/include/lttng/tracepoint.h /usr/include/*/lttng/tracepoint.h),$(wildcard /usr/bin/lttng-sessiond))
PEERS := $(if $(QUILL_INCLUDE),$(BUILD)/bench/quill) $(if $(HAS_LTTNG),$(BUILD)/bench/lttng)

$(BUILD)/bench/bench_record: | $(HELPERS) $(PEERS)
$(BUILD)/bench/bench_server: | $(BUILD)/bench/server $(BUILD)/bench/server-disabled

build_helper = $(call show,CC) $(CC) $(INTERNAL_INCLUDES) -Ibench $(USER_CFLAGS) $(LDFLAGS) $(filter %.c %.o,$^) $(filter %.a,$^) -o $@
$(BUILD)/bench/events-static $(BUILD)/bench/events-shared $(PEERS): $(BENCH_SUPPORT)

EVENT_LOOPS := $(BUILD)/bench/programs/many_sites.o $(BUILD)/bench/programs/inline_events.o
$(BUILD)/bench/events-static $(BUILD)/bench/events-shared: $(EVENT_LOOPS)
# Debugging information for 4,000 sites would double the time to compile them.
$(EVENT_LOOPS): $(BUILD)/%.o: %.c
	$(call show,CC) $(CC) -Ibench $(USER_CFLAGS) -g0 -c $< -o $@

$(BUILD)/bench/%-static: bench/programs/%.c $(STATIC_LIBRARY)
	$(build_helper)

$(BUILD)/bench/%-shared: bench/programs/%.c $(SHARED_LIBRARY)
	$(build_helper) -L$(BUILD) -ltimetrace '-Wl,-rpath,$$ORIGIN/..'

$(BUILD)/bench/accuracy $(BUILD)/bench/short_threads: $(BUILD)/bench/%: bench/programs/%.c $(STATIC_LIBRARY)
	$(build_helper)

$(BUILD)/bench/start-empty: bench/programs/start.c
	$(build_helper) -DTIMETRACE_DISABLE

# As empty, but with the loader's search of the build folder, which an installed library does not need.
$(BUILD)/bench/start-searching: bench/programs/start.c
	$(build_helper) -DTIMETRACE_DISABLE '-Wl,-rpath,$$ORIGIN/..'

$(BUILD)/bench/server: examples/server.c $(STATIC_LIBRARY)
	$(build_helper) -DDISK_MICROSECONDS=0

$(BUILD)/bench/server-disabled: examples/server.c $(STATIC_LIBRARY)
	$(build_helper) -DDISK_MICROSECONDS=0 -DTIMETRACE_DISABLE

$(BUILD)/bench/lttng: bench/peers/lttng.c
	$(call show,CC) $(CC) -Iinclude -Ibench -O2 $(filter %.c %.o,$^) -llttng-ust -ldl -o $@

$(BUILD)/bench/quill: bench/peers/quill.cc
	$(call show,CXX) $(CXX) -std=c++17 -Iinclude -Ibench -isystem $(QUILL_INCLUDE) -O3 -DNDEBUG -pthread \
		$(filter %.cc %.o,$^) -o $@

.PHONY: test-compilers
test-compilers:
	@tests/api/large_compilers.sh
