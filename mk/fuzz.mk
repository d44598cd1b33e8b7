# `make fuzz` runs each tests/fuzz/fuzz_*.c under libFuzzer, ASan and UBSan, from its seeds and a fixed random
# seed. FUZZ_SECONDS sets the time for each, and ONLY picks by name. Findings are left in build/fuzz.
FUZZ_SECONDS ?= 10
FUZZ_CC ?= clang
FUZZ_NAMES := $(patsubst tests/fuzz/fuzz_%.c,%,$(wildcard tests/fuzz/fuzz_*.c))
FUZZ_CFLAGS := -O1 -g1 -fsanitize=fuzzer-no-link,address,undefined -fno-sanitize-recover=all

.PHONY: fuzz
fuzz:
	@$(MAKE) --no-print-directory CHECKED=1 BUILD=build/fuzz CC='$(FUZZ_CC)' CFLAGS='$(FUZZ_CFLAGS)' \
		$(addprefix run-fuzzer-,$(call only,$(FUZZ_NAMES)))

.PRECIOUS: $(BUILD)/fuzz_%
$(BUILD)/fuzz_%: tests/fuzz/fuzz_%.c $(COMMAND_LIBRARY) $(STATIC_LIBRARY)
	$(call show,CC) $(CC) $(INTERNAL_INCLUDES) -Itests $(USER_CFLAGS) -Wno-missing-prototypes -fsanitize=fuzzer $< \
		$(COMMAND_LIBRARY) $(STATIC_LIBRARY) $(COMMAND_LIBS) -o $@

run-fuzzer-%: $(BUILD)/fuzz_%
	@mkdir -p $(BUILD)/corpus/$*
	@$< -seed=1 -max_total_time=$(FUZZ_SECONDS) -timeout=20 -rss_limit_mb=1024 -malloc_limit_mb=256 \
		-close_fd_mask=3 -artifact_prefix=$(BUILD)/$*- $(BUILD)/corpus/$* tests/fuzz/seeds/$* \
		2> $(BUILD)/$*.log || { tail -n 60 $(BUILD)/$*.log; exit 1; }
	@echo "fuzz $*: $$(tail -n 1 $(BUILD)/$*.log)"
