# Each bench/bench_*.c prints some rows of `make bench`. `make bench ONLY=text` picks programs by name.
BENCHMARKS := $(patsubst %.c,$(BUILD)/%,$(sort $(wildcard bench/bench_*.c)))
BENCH_SUPPORT := $(patsubst %.c,$(BUILD)/%.o,$(wildcard bench/support/*.c))

.PHONY: bench bench-programs
bench-programs: all examples $(call only,$(BENCHMARKS))

bench: bench-programs
	@for program in $(call only,$(BENCHMARKS)); do BUILD='$(BUILD)' $$program || exit; done

$(BENCH_SUPPORT): $(BUILD)/%.o: %.c
	$(call show,CC) $(CC) $(INTERNAL_INCLUDES) -Ibench $(USER_CFLAGS) -c $< -o $@

$(BENCHMARKS): $(BUILD)/%: %.c $(BENCH_SUPPORT) $(COMMAND_LIBRARY) $(STATIC_LIBRARY)
	$(call show,CC) $(CC) $(INTERNAL_INCLUDES) -Ibench $(USER_CFLAGS) $(EXTRA_FLAGS) $(LDFLAGS) $< $(BENCH_SUPPORT) \
		$(COMMAND_LIBRARY) $(STATIC_LIBRARY) $(EXTRA_LIBS) $(COMMAND_LIBS) -o $@
