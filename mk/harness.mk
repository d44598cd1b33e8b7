# OpenMP is optional: without it gemv has one implementation fewer, and a test is skipped. The probe runs only
# when one of these programs is built. Sanitizers cannot see inside its runtime, and report false races and leaks.
OPENMP_FLAGS ?= $(if $(findstring -fsanitize,$(CFLAGS)),,$(shell mkdir -p $(BUILD) && \
	printf '\043include <omp.h>\nint main(void) { return omp_get_thread_num(); }\n' | \
	$(CC) $(CFLAGS) $(LDFLAGS) -fopenmp -x c - -o $(BUILD)/openmp-$(@F) 2>/dev/null && \
	rm $(BUILD)/openmp-$(@F) && echo -fopenmp))

$(BUILD)/examples/gemv $(BUILD)/tests/lib/harness/programs/scenarios: private EXTRA_FLAGS = $(OPENMP_FLAGS)
