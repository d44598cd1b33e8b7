#include "launch/sched.h"

#include <stdlib.h>
#include <sys/mman.h>
#include <time.h>
#include <unistd.h>

#include "base/error.h"
#include "base/file.h"
#include "base/number.h"
#include "clock/clock.h"
#include "cpu/set.h"
#include "pmu/descriptor.h"
#include "pmu/refusal.h"

enum {
    LARGEST_BUFFER = 512 << 10, /* what perf_event_mlock_kb allows for each CPU by default */
    MOST_WAITING = 32768,
    SWITCH_WORDS = 7,
};

/* The event is put on this process but enabled only by exec, so it reports on our descendants alone. The
 * kernel maps an inherited event only if it is for one CPU. */
static int open_event(int cpu, uint64_t size) {
    struct perf_event_attr attributes = {
        .type = PERF_TYPE_SOFTWARE,
        .config = PERF_COUNT_SW_DUMMY,
        .sample_type = PERF_SAMPLE_TID | PERF_SAMPLE_TIME,
        .sample_id_all = 1,
        .context_switch = 1,
        .disabled = 1,
        .inherit = 1,
        .enable_on_exec = 1,
        .exclude_kernel = 1,
        .exclude_hv = 1,
        .use_clockid = 1,
        .clockid = CLOCK_MONOTONIC_RAW,
        .watermark = 1,
        .wakeup_watermark = (uint32_t)(size / 4),
    };
    return tt_pmu_event_open(&attributes, 0, cpu, -1);
}

static void close_buffers(struct tt_pairing *pairing) {
    for (; pairing->buffers.count; pairing->buffers.count--) {
        struct tt_switch_buffer *buffer = &pairing->buffers.items[pairing->buffers.count - 1];
        munmap(buffer->control, sysconf(_SC_PAGESIZE) + buffer->size);
        close(buffer->fd);
    }
}

/* Returns -ENOBUFS if a smaller buffer might do. Sets the message. */
static int add_buffer(struct tt_pairing *pairing, int cpu, uint64_t size) {
    if (!tt_array_reserve(&pairing->buffers, pairing->buffers.count + 1))
        return -ENOMEM;
    int fd = open_event(cpu, size);
    if (fd < 0) {
        char problem[TT_PMU_PROBLEM_SIZE];
        tt_pmu_refusal_describe(problem, &(struct tt_pmu_event){.flags = TT_PMU_USER}, -fd, false);
        return tt_error(-fd, "%s", problem);
    }
    size_t page = sysconf(_SC_PAGESIZE);
    void *pages = mmap(NULL, page + size, PROT_READ | PROT_WRITE, MAP_SHARED, fd, 0);
    if (pages == MAP_FAILED) {
        int error = errno;
        close(fd);
        return tt_error(ENOBUFS, "the kernel gives no buffer (%s); raise `ulimit -l`", tt_error_text(error));
    }
    pairing->buffers.items[pairing->buffers.count++] =
        (struct tt_switch_buffer){.control = pages, .data = (char *)pages + page, .size = size, .fd = fd};
    return 0;
}

/* On every CPU, since the command may move itself to any. */
static int open_buffers(struct tt_pairing *pairing) {
    char list[TT_CPU_LIST_ROOM];
    TimeTraceCpuSet cpus;
    bool is_listed = tt_file_read_text("/sys/devices/system/cpu/online", list, sizeof list) > 0 &&
                     TimeTraceCpuSet_parse(&cpus, list) == 0;
    int status = is_listed ? 0 : TimeTraceCpu_allowed(&cpus);
    if (status)
        return status;
    uint64_t size = LARGEST_BUFFER;
    do {
        status = 0;
        TT_EACH_CPU(cpu, &cpus)
            status = status ? status : add_buffer(pairing, cpu, size);
        if (status)
            close_buffers(pairing);
    } while (status == -ENOBUFS && (size /= 2) >= (uint64_t)sysconf(_SC_PAGESIZE));
    return status;
}

void tt_sched_start(struct tt_sched *sched, struct tt_result *result, bool streams) {
    if (!streams)
        sched->history = malloc(TT_SCHED_HISTORY * sizeof *sched->history);
    if (streams || sched->history ? open_buffers(&sched->pairing) : tt_error_no_memory()) {
        tt_result_note(result, TT_NOTE_INFO, "context switches are not recorded: %s",
                       TimeTrace_errorMessage());
        return;
    }
    sched->result = result;
    tt_block_start(&sched->block, TT_BLOCK_SWITCHES, 0);
}

bool tt_sched_read(struct tt_sched *sched) {
    if (sched->result)
        tt_pairing_read(&sched->pairing, tt_clock_machine_ns);
    return sched->pairing.switches.count >= MOST_WAITING;
}

static void write_block(struct tt_sched *sched) {
    tt_result_put_timed(sched->result, &sched->block, sched->from_ns, sched->to_ns);
    sched->block.sequence++;
    sched->block.used = 0;
}

static void write_switch(struct tt_sched *sched, const struct tt_switch *found) {
    uint32_t *words;
    while (!(words = tt_block_add_record(&sched->block, TT_RECORD_SWITCH, SWITCH_WORDS)))
        write_block(sched);
    bool is_first = words == sched->block.words + 1;
    sched->from_ns = is_first || found->left_ns < sched->from_ns ? found->left_ns : sched->from_ns;
    sched->to_ns = is_first || found->back_ns > sched->to_ns ? found->back_ns : sched->to_ns;
    words[0] = found->pid;
    words[1] = found->tid;
    words[2] = found->is_preempted;
    tt_put_wide(tt_put_wide(words + 3, found->left_ns), found->back_ns);
}

void tt_sched_store(struct tt_sched *sched, const struct tt_collector *collector) {
    for (size_t i = 0; i < sched->pairing.switches.count; i++) {
        const struct tt_switch *found = &sched->pairing.switches.items[i];
        if (!tt_collector_has_seen(collector, found->pid))
            continue;
        if (sched->history)
            sched->history[sched->count++ % TT_SCHED_HISTORY] = *found;
        else
            write_switch(sched, found);
    }
    sched->pairing.switches.count = 0;
}

void tt_sched_finish(struct tt_sched *sched) {
    if (!sched->result)
        return;
    uint64_t first = sched->count > TT_SCHED_HISTORY ? sched->count - TT_SCHED_HISTORY : 0;
    for (uint64_t i = first; i < sched->count; i++)
        write_switch(sched, &sched->history[i % TT_SCHED_HISTORY]);
    if (sched->block.used)
        write_block(sched);
    if (first) {
        char text[TT_NUMBER_ROOM];
        uint64_t kept_ns = tt_clock_machine_ns() - sched->history[first % TT_SCHED_HISTORY].back_ns;
        tt_result_note(
            sched->result, TT_NOTE_LOSS,
            "only the context switches of the last %s were kept, so earlier steps show no time off "
            "the CPU; `timetrace run --stream` keeps them all",
            tt_duration_text(text, (double)kept_ns));
    }
    if (sched->pairing.has_lost) {
        tt_result_note(sched->result, TT_NOTE_LOSS,
                       "some context switches came faster than they could be read and were lost, so time is "
                       "not split into on and off the CPU; leave timetrace a CPU of its own with --cpu");
        return;
    }
    /* Only now is it known that a thread with no switch was on the CPU. */
    tt_block_start(&sched->block, TT_BLOCK_CATALOG, 0);
    tt_block_add_record(&sched->block, TT_RECORD_HAS_SWITCHES, 0);
    tt_result_put(sched->result, &sched->block);
}

void tt_sched_free(struct tt_sched *sched) {
    close_buffers(&sched->pairing);
    tt_pairing_free(&sched->pairing);
    free(sched->history);
}
