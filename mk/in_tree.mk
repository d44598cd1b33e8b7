# After a plain `make` this tree serves as a prefix for PerfUtils' clients, as PerfUtils' own does.
# Each pair is LINK:TARGET. The libraries' links are for the default build alone.
TREE_LINKS := include/PerfUtils:../cwrapper/include/PerfUtils lib/libPerfUtils.a:../build/libPerfUtils.a \
	lib/libPerfUtils-objects.a:../build/libPerfUtils-objects.a

.PHONY: tree-links clean-tree-links
ifeq ($(abspath $(BUILD)),$(abspath build))
all: tree-links
endif
clean: clean-tree-links

# What a build of PerfUtils left in this folder would be used in place of ours, so it is an error.
tree-links: $(CWRAPPER_LIBRARY)
	@for pair in $(TREE_LINKS); do \
		link=$${pair%:*} target=$${pair#*:}; \
		[ -e "$${target#../}" ] && [ "$$(readlink $$link)" != $$target ] || continue; \
		[ ! -e $$link ] || { echo "make: $$link is not timetrace's; remove it and run make again" >&2; exit 1; }; \
		[ -d $${link%/*} ] || mkdir $${link%/*}; \
		ln -sfn $$target $$link || exit; \
	done

clean-tree-links:
	@for pair in $(TREE_LINKS); do \
		[ "$$(readlink $${pair%:*})" != $${pair#*:} ] || rm $${pair%:*}; \
	done; rmdir lib 2>/dev/null || true
