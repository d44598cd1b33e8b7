#include "sample/buffers.h"

#include <sys/mman.h>
#include <time.h>
#include <unistd.h>

#include "base/error.h"
#include "base/file.h"
#include "cpu/set.h"
#include "pmu/descriptor.h"
#include "pmu/refusal.h"

/* The kernel maps an inherited event only if it is for one CPU. */
static int open_event(struct perf_event_attr attributes, int cpu, uint64_t size) {
    attributes.type = PERF_TYPE_SOFTWARE;
    attributes.sample_type |= PERF_SAMPLE_TID | PERF_SAMPLE_TIME;
    attributes.sample_id_all = 1;
    attributes.disabled = attributes.inherit = attributes.enable_on_exec = 1;
    attributes.exclude_kernel = attributes.exclude_hv = 1;
    attributes.use_clockid = 1;
    attributes.clockid = CLOCK_MONOTONIC_RAW;
    attributes.watermark = 1;
    attributes.wakeup_watermark = (uint32_t)(size / 4);
    return tt_pmu_event_open(&attributes, 0, cpu, -1);
}

void tt_perf_buffers_close(tt_perf_buffers *buffers) {
    for (; buffers->count; buffers->count--) {
        struct tt_perf_buffer *buffer = &buffers->items[buffers->count - 1];
        munmap(buffer->control, sysconf(_SC_PAGESIZE) + buffer->size);
        close(buffer->fd);
    }
}

static int explain_refusal(int error) {
    char problem[TT_PMU_PROBLEM_SIZE];
    if (error == EMFILE)
        return tt_error(error, "each CPU takes a file descriptor, and none is left; raise `ulimit -n`");
    tt_pmu_refusal_describe(problem, &(struct tt_pmu_event){.flags = TT_PMU_USER}, error, false);
    return tt_error(error, "%s", problem);
}

/* Returns -ENOBUFS if a smaller buffer might do. */
static int add_buffer(tt_perf_buffers *buffers, const struct perf_event_attr *wanted, int cpu,
                      uint64_t size) {
    if (!tt_array_reserve(buffers, buffers->count + 1))
        return -ENOMEM;
    int fd = open_event(*wanted, cpu, size);
    if (fd < 0)
        return explain_refusal(-fd);
    size_t page = sysconf(_SC_PAGESIZE);
    void *pages = mmap(NULL, page + size, PROT_READ | PROT_WRITE, MAP_SHARED, fd, 0);
    if (pages == MAP_FAILED) {
        int error = errno;
        close(fd);
        return tt_error(ENOBUFS, "the kernel gives no buffer (%s); raise `ulimit -l`", tt_error_text(error));
    }
    buffers->items[buffers->count++] =
        (struct tt_perf_buffer){.control = pages, .data = (char *)pages + page, .size = size, .fd = fd};
    return 0;
}

/* On every CPU, since the command may move itself to any. */
int tt_perf_buffers_open(tt_perf_buffers *buffers, const struct perf_event_attr *wanted, uint64_t least_size,
                         uint64_t most_size) {
    const uint64_t most_in_all = 64 << 20, free_of_charge = 512 << 10; /* by perf_event_mlock_kb */
    char list[TT_CPU_LIST_ROOM];
    TimeTraceCpuSet cpus;
    bool is_listed = tt_file_read_text("/sys/devices/system/cpu/online", list, sizeof list) > 0 &&
                     TimeTraceCpuSet_parse(&cpus, list) == 0;
    int status = is_listed ? 0 : TimeTraceCpu_allowed(&cpus);
    if (status)
        return status;
    uint64_t size = most_size;
    while (size > free_of_charge && size * TimeTraceCpuSet_count(&cpus) > most_in_all)
        size /= 2;
    do {
        status = 0;
        TT_EACH_CPU(cpu, &cpus)
            status = status ? status : add_buffer(buffers, wanted, cpu, size);
        if (status)
            tt_perf_buffers_close(buffers);
    } while (status == -ENOBUFS && (size /= 2) >= least_size && size >= (uint64_t)sysconf(_SC_PAGESIZE));
    return status;
}
