# These tests put a made-up kernel (tests/lib/pmu/fake_kernel.h) behind perf_event_open.
FAKE_KERNEL_TESTS := $(addprefix $(BUILD)/tests/lib/,pmu/test_groups pmu/test_figures pmu/test_rdpmc counters/test_report)
$(FAKE_KERNEL_TESTS): EXTRA_LIBS = -Wl,--wrap=syscall
