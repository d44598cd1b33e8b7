TARBALL := $(BUILD)/timetrace-$(VERSION).tar.gz

.PHONY: dist test-package
dist:
	@test -e .git || { echo 'make dist packs the last commit, so it needs a git checkout' >&2; exit 1; }
	@git diff --quiet HEAD || echo 'make dist: changes that are not committed are left out' >&2
	@mkdir -p $(BUILD)
	git archive --prefix=timetrace-$(VERSION)/ -o $(TARBALL) HEAD

# Several whole builds, which is why `make test` leaves them out.
test-package: all man dist
	@BUILD='$(BUILD)' CC='$(CC)' CXX='$(CXX)' JOBS=$(JOBS) VERSION=$(VERSION) \
		python3 tests/support/run.py $(call only,$(sort $(wildcard tests/packaging/check_*.py)))
