# docs/install.md describes these. They reach the script through the environment, so paths may hold spaces.
PREFIX ?= /usr/local
LIBDIR ?= lib
SCRIPTDIR ?= scripts
LDCONFIG ?= ldconfig

LIBRARY_PAGES := $(patsubst include/timetrace/%.h,$(BUILD)/man/timetrace-%.3,$(wildcard include/timetrace/*.h))
MAN_PAGES := $(BUILD)/man/timetrace.1 $(BUILD)/man/timetrace.3 $(LIBRARY_PAGES)

.PHONY: install uninstall man
man: $(MAN_PAGES)
# Or `sudo make install` would leave files of root's in the build, which `make clean` cannot remove.
all: man
install: all

install uninstall: export PREFIX := $(PREFIX)
install uninstall: export LIBDIR := $(LIBDIR)
install uninstall: export SCRIPTDIR := $(SCRIPTDIR)
install uninstall: export DESTDIR := $(DESTDIR)
install uninstall: export LDCONFIG := $(LDCONFIG)
install uninstall:
	@BUILD='$(BUILD)' VERSION=$(VERSION) sh packaging/install.sh $@

# The pages are made from --help and the headers, so they cannot go stale.
$(BUILD)/man/timetrace.1: packaging/man/timetrace.1.in packaging/man/commands.sh packaging/man/roff.awk packaging/man/help.awk $(COMMAND)
	$(call show,MAN) sh packaging/man/commands.sh $(VERSION) $(EMULATOR) $(COMMAND) > $@

header_page = awk -v page=$(basename $(@F)) -v header=$(<:include/%=%) -v version=$(VERSION) \
	-f packaging/man/roff.awk -f packaging/man/header.awk $< > $@

$(BUILD)/man/timetrace.3: include/timetrace.h packaging/man/roff.awk packaging/man/header.awk
	$(call show,MAN) $(header_page)

$(LIBRARY_PAGES): $(BUILD)/man/timetrace-%.3: include/timetrace/%.h packaging/man/roff.awk packaging/man/header.awk
	$(call show,MAN) $(header_page)
