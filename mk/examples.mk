EXAMPLES := $(patsubst %.c,$(BUILD)/%,$(wildcard examples/*.c))

.PHONY: examples
examples: $(EXAMPLES)

$(BUILD)/examples/%: examples/%.c $(STATIC_LIBRARY)
	$(call show,CC) $(CC) $(USER_CFLAGS) $(EXTRA_FLAGS) $(LDFLAGS) $< $(STATIC_LIBRARY) $(EXTRA_LIBS) -o $@

.PHONY: demo
demo: $(COMMAND) $(BUILD)/examples/server
	@echo; echo '$$ timetrace run -o $(BUILD)/demo.ttrace -- $(BUILD)/examples/server'
	@$(COMMAND) run -o $(BUILD)/demo.ttrace -- $(BUILD)/examples/server
	@echo; echo '$$ timetrace slow $(BUILD)/demo.ttrace'
	@$(COMMAND) slow $(BUILD)/demo.ttrace
