# Libraries that the command uses if this compiler can link them. Without one it still builds, and says what it
# leaves out. `make WITHOUT=NCURSES` leaves one out on purpose.
COMMAND_LIBS := -lm
FOUND_LIBRARIES :=
MISSING_PACKAGES :=

can_link = $(shell echo 'int main(void) { return !$(2); }' | \
	$(CC) -D_GNU_SOURCE $(CPPFLAGS) $(CFLAGS) -w -O0 -include $(1) -xc - $(LDFLAGS) $(3) -o /dev/null 2>/dev/null && echo yes)

# Its NAME, which defines TT_HAS_NAME; a header; a call; how to link it; its Debian package.
define optional_library
ifeq ($(filter $(1),$(WITHOUT)),)
ifneq ($(call can_link,$(2),$(3),$(4)),)
FOUND_LIBRARIES += $(1)
COMMAND_LIBS += $(4)
else
MISSING_PACKAGES += $(5)
endif
endif
endef

# Some systems keep terminfo in a library of its own.
TINFO := $(if $(filter /%,$(shell $(CC) -print-file-name=libtinfo.so)),-ltinfo)
$(eval $(call optional_library,NCURSES,curses.h,initscr(),-lncursesw $(TINFO),libncurses-dev))
# libstdc++ demangles. Under its full name it needs no C++ compiler.
$(eval $(call optional_library,LIBDW,elfutils/libdwfl.h,dwarf_cu_getdwarf(0),-ldw -lelf -lz -l:libstdc++.so.6,libdw-dev))

LIBRARY_DEFINES := $(FOUND_LIBRARIES:%=-DTT_HAS_%)
$(BUILD)/tests/tool/symbols/%: EXTRA_FLAGS = $(LIBRARY_DEFINES)

# Its name changes when a library comes or goes, so that the command is then built again.
LIBRARY_STAMP := $(BUILD)/libraries$(subst $() ,,$(FOUND_LIBRARIES:%=-%))
$(COMMAND_OBJECTS): $(LIBRARY_STAMP)
$(LIBRARY_STAMP):
	@mkdir -p $(@D); rm -f $(BUILD)/libraries*; touch $@
	$(if $(filter LIBDW,$(FOUND_LIBRARIES)),,@echo 'Without libdw (libdw-dev), timetrace takes no samples and names no code.')
