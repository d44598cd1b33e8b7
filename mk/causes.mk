# `run --all` and `slow` on real programs that have no trace points. Both targets need Debian's redis-server.
.PHONY: demo-redis test-causes
demo-redis: all
	@PATH='$(abspath $(BUILD))':"$$PATH" examples/redis.sh '$(BUILD)/redis.ttrace'

test-causes: all $(BUILD)/tests/tool/analyze/programs/culprits $(BUILD)/tests/support/programs/perf_probe
	@BUILD='$(BUILD)' python3 tests/support/run.py tests/tool/analyze/real_causes.py
