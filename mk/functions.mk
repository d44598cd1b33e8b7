# The hooks of docs/functions.md. Every module links a copy of its own, so they are only an archive.
FUNCTION_HOOK_OBJECTS := $(call objects_of,src/hooks,functions)
FUNCTION_HOOKS := $(BUILD)/libtimetrace-functions.a

all: $(FUNCTION_HOOKS)

# Link-time optimization does not see what their assembly defines and uses.
$(FUNCTION_HOOK_OBJECTS): $(BUILD)/%.o: %.c
	$(call show,CC) $(CC) -Isrc/hooks $(SOURCE_CFLAGS) -fno-lto -c $< -o $@

$(FUNCTION_HOOKS): $(FUNCTION_HOOK_OBJECTS)
	$(call show,AR) rm -f $@; $(AR) qcs $@ $^
lint: TIDY_FLAGS += -Isrc/hooks
