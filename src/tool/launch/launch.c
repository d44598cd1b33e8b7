#include "launch/launch.h"

#include <poll.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "base/error.h"
#include "base/new_file.h"
#include "base/parse.h"
#include "base/terminal.h"
#include "base/warn.h"
#include "clock/clock.h"
#include "launch/child.h"
#include "launch/environment.h"
#include "launch/orphans.h"
#include "launch/preload.h"
#include "launch/sampler.h"
#include "launch/sched.h"

#define MILLISECOND UINT64_C(1000000)
/* How long processes that outlive the command get to start recording, or to end after a signal. */
#define GRACE_NS (2000 * MILLISECOND)

enum { EXIT_NOT_WRITTEN = 2, SCAN_NS_PER_FILE = 100000 };

struct run {
    const struct tt_launch_options *options;
    struct tt_child child;
    struct tt_folder folder;
    struct tt_result result;
    struct tt_collector collector;
    struct tt_sched sched;
    struct tt_sampler sampler;
    struct tt_slow_times slow_times;
    struct tt_progress progress;
    TT_ARRAY(struct pollfd) watched;
    int pause_ms;
    uint64_t next_scan_ns, ended_ns, patience_ns;
    bool has_told_of_wait, has_told_of_failure;
};

/* A thread at full speed fills about a megabyte in a millisecond. */
static int choose_pause_ms(bool streams, uint64_t ring_bytes) {
    uint64_t quarter_lap_ms = ring_bytes >> 22;
    return !streams ? 50 : quarter_lap_ms < 1 ? 1 : quarter_lap_ms > 10 ? 10 : (int)quarter_lap_ms;
}

static int watch(struct run *run, int fd) {
    struct pollfd *entry = tt_array_push(&run->watched);
    if (entry)
        *entry = (struct pollfd){.fd = fd, .events = POLLIN};
    return entry ? 0 : -ENOMEM;
}

static int watch_buffers(struct run *run, const tt_perf_buffers *buffers) {
    int status = 0;
    for (size_t i = 0; i < buffers->count && !status; i++)
        status = watch(run, buffers->items[i].fd);
    return status;
}

static int prepare(struct run *run) {
    const struct tt_launch_options *options = run->options;
    uint64_t ring_bytes = 0;
    int status = tt_environment_set(options, &run->folder, &ring_bytes);
    if (!status && options->records_waits)
        status = tt_preload_set(options->command[0], &run->folder, &run->result);
    if (status)
        return status;
    run->pause_ms = choose_pause_ms(options->streams, ring_bytes);
    run->collector.folder = &run->folder;
    run->collector.result = &run->result;
    run->collector.has_companions = options->records_waits;
    if (options->records_switches)
        tt_sched_start(&run->sched, &run->result, options->streams, options->sample_hertz);
    if (options->sample_hertz)
        tt_sampler_start(&run->sampler, &run->result, options->sample_hertz, options->streams);
    status = watch(run, run->child.signals);
    status = status ? status : watch_buffers(run, &run->sched.pairing.buffers);
    return status ? status : watch_buffers(run, &run->sampler.intake.buffers);
}

/* Once the command has ended: whether a process that it left behind is worth waiting for. */
static bool should_wait(struct run *run, uint64_t now_ns) {
    const struct tt_child *child = &run->child;
    if (!run->ended_ns) {
        run->ended_ns = now_ns;
        run->patience_ns = now_ns + GRACE_NS;
    }
    if (!run->collector.in_use && !child->has_descendants)
        return false;
    if (child->was_told_to_stop)
        return !child->was_told_after_end && now_ns < run->ended_ns + GRACE_NS;
    if (run->collector.in_use || run->sampler.result ||
        (now_ns >= run->patience_ns && tt_orphans_may_record()))
        run->patience_ns = now_ns + GRACE_NS;
    if (now_ns >= run->patience_ns)
        return false;
    if (now_ns >= run->ended_ns + GRACE_NS && !run->has_told_of_wait) {
        run->has_told_of_wait = true;
        tt_progress_clear(&run->progress);
        tt_warn(
            "the command has ended; waiting for the processes that it left running (Ctrl-C saves the trace "
            "now)");
    }
    return true;
}

static void show_progress(struct run *run) {
    if (run->result.status && !run->has_told_of_failure) {
        run->has_told_of_failure = true;
        tt_progress_clear(&run->progress);
        tt_warn("writing \"%s\" has failed (%s); recording goes on in the live files", run->options->output,
                tt_error_text(-run->result.status));
    } else if (run->options->streams && !run->result.status) {
        char activity[64];
        snprintf(activity, sizeof activity, "streaming: %s", tt_size_text(run->result.bytes).text);
        tt_progress_update(&run->progress, activity, 0, 0);
    }
}

static void keep_slow_times(struct run *run) {
    bool has_choice = !run->options->streams && (run->sched.result || run->sampler.result);
    if (has_choice && tt_slow_times_update(&run->slow_times, &run->collector)) {
        tt_layer_store_keep(&run->sched.store, &run->slow_times);
        tt_layer_store_keep(&run->sampler.store, &run->slow_times);
    }
}

static void follow(struct run *run) {
    for (bool is_behind = false;;) {
        poll(run->watched.items, run->watched.count, is_behind ? 0 : run->pause_ms);
        tt_child_attend(&run->child);
        uint64_t now_ns = tt_clock_raw_ns();
        bool is_due = now_ns >= run->next_scan_ns;
        tt_sampler_read(&run->sampler);
        if (tt_sched_read(&run->sched) || is_due || run->child.has_ended) {
            tt_collector_discover(&run->collector);
            keep_slow_times(run);
            tt_sched_store(&run->sched, &run->collector);
        }
        if (run->child.has_ended) {
            tt_collector_check(&run->collector);
            if (!should_wait(run, now_ns))
                break;
        }
        if (is_due) {
            tt_collector_release(&run->collector);
            run->next_scan_ns =
                now_ns + run->pause_ms * MILLISECOND + run->collector.files.count * SCAN_NS_PER_FILE;
        }
        is_behind = run->options->streams && tt_collector_stream(&run->collector, now_ns);
        show_progress(run);
    }
    tt_progress_clear(&run->progress);
}

static void explain_silence(void) {
    const char *enabled = getenv("TIMETRACE_ENABLED"), *sites = getenv("TIMETRACE_SITES");
    bool is_on = true;
    if (enabled && tt_parse_switch(enabled, &is_on) && !is_on)
        tt_warn("nothing was recorded: TIMETRACE_ENABLED is off, and nothing called TimeTrace_resume()");
    else if (sites && strchr(sites, '-'))
        tt_warn("nothing was recorded: TIMETRACE_SITES may have left no site on that the command reached");
    else
        tt_warn(
            "nothing was recorded: the command may have reached no TimeTrace_record(), been built with "
            "-DTIMETRACE_DISABLE, be setuid, or lost TIMETRACE_LIVE on the way (sudo, env -i, a container, "
            "another `timetrace run`)");
}

static void summarize(const struct run *run) {
    const struct tt_collector *collector = &run->collector;
    uint64_t samples = run->sampler.store.count - run->sampler.store.dropped;
    if (!collector->processes && !samples) {
        if (run->sampler.result)
            tt_warn("nothing was recorded, and no sample was taken: no thread ran for long enough outside "
                    "the kernel, or the command is setuid");
        else if (run->options->records_waits)
            tt_warn("nothing was recorded, and no wait was seen");
        else if (!collector->unreadable_files && !collector->cut_files)
            explain_silence();
        return;
    }
    struct tt_size_text missed = tt_size_text(collector->missed_blocks * TT_BLOCK_SIZE);
    if (collector->missed_blocks && run->options->streams)
        tt_warn("streaming fell behind and missed %s of events; each gap is marked; raise --ring",
                missed.text);
    else if (collector->missed_blocks)
        tt_warn("%s of older events were overwritten; --ring keeps more, and --stream all", missed.text);
    char processes[48] = "", taken[48] = "";
    if (collector->processes)
        snprintf(processes, sizeof processes, ", %zu process%s", collector->processes,
                 collector->processes == 1 ? "" : "es");
    if (run->sampler.result)
        snprintf(taken, sizeof taken, ", %llu sample%s", (unsigned long long)samples,
                 samples == 1 ? "" : "s");
    tt_warn("wrote %s (%s%s%s)", run->options->output, tt_size_text(run->result.bytes).text, processes,
            taken);
}

/* The shell sees only our exit status, so we say what it would have. It is silent on these two as well. */
static void tell_of_death(int number) {
    if (number && number != SIGINT && number != SIGPIPE)
        tt_warn("the command was ended by signal %d (%s)", number, strsignal(number));
}

static int save(struct run *run) {
    tell_of_death(run->child.fatal_signal);
    if (run->collector.in_use || run->child.has_descendants)
        tt_result_note(&run->result, run->collector.in_use ? TT_NOTE_LOSS : TT_NOTE_INFO,
                       "processes that the command started were still running when the trace was saved; "
                       "what they record later is not in it");
    tt_collector_finish(&run->collector);
    tt_sched_finish(&run->sched);
    tt_sampler_finish(&run->sampler);
    int status = tt_result_finish(&run->result, run->folder.path);
    if (!status) {
        tt_collector_remove_files(&run->collector);
        summarize(run);
    }
    if (!status && !run->collector.unreadable_files)
        tt_folder_remove(&run->folder);
    else if (tt_folder_close(&run->folder))
        tt_warn("the live files are kept; read them with `timetrace print %s/*.ttrace`", run->folder.path);
    return status && !run->child.exit_status ? EXIT_NOT_WRITTEN : run->child.exit_status;
}

static int run_with_result(struct run *run) {
    int status = tt_child_hold_signals(&run->child);
    status = status ? status : tt_folder_create(&run->folder);
    if (status) {
        tt_result_abandon(&run->result);
        return status;
    }
    status = prepare(run);
    if (!status && !tt_child_start(&run->child, run->options->command)) {
        tt_result_commit(&run->result);
        follow(run);
        return save(run);
    }
    if (!status)
        tt_warn("%s", TimeTrace_errorMessage());
    tt_result_abandon(&run->result);
    tt_folder_remove(&run->folder);
    return status ? status : run->child.exit_status;
}

int tt_launch(const struct tt_launch_options *options) {
    struct run *run = calloc(1, sizeof *run);
    if (!run)
        return tt_error_no_memory();
    run->options = options;
    tt_child_guard_descriptors();
    int status = options->cpus ? tt_child_pin(&run->child, options->cpus) : 0;
    status = status ? status : tt_result_open(&run->result, options->output, options->most_bytes);
    status = status ? status : run_with_result(run);
    tt_collector_free(&run->collector);
    tt_sched_free(&run->sched);
    tt_sampler_free(&run->sampler);
    free(run->slow_times.all.items);
    tt_result_free(&run->result);
    free(run->watched.items);
    free(run);
    return status;
}
