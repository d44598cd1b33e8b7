# A bounded stream for half a minute, watched by `top`, which holds ten seconds: longer than `make test` may take.
.PHONY: test-months
test-months:
	@MONTHS_SECONDS=12 $(MAKE) --no-print-directory test ONLY=tests/tool/launch/test_bounded.py

$(BUILD)/tests/lib/clock/programs/machine: EXTRA_LIBS = -Wl,--wrap=pthread_sigmask
