#include "export/tracks.h"

#include <stdlib.h>

#include "base/error.h"

static const char *const lane_names[TT_LANE_COUNT] = {
    [TT_LANE_STEPS] = "steps",     [TT_LANE_OFF_CPU] = "off CPU", [TT_LANE_CUT] = "cut spans",
    [TT_LANE_SAMPLES] = "samples", [TT_LANE_WAITS] = "waits",     [TT_LANE_TURNS] = "event loop"};

int tt_tracks_open(struct tt_tracks *tracks, const struct tt_trace *trace, struct tt_canvas *canvas) {
    *tracks = (struct tt_tracks){.trace = trace, .canvas = canvas};
    tracks->processes = calloc(trace->processes.count + 1, sizeof *tracks->processes);
    tracks->threads = calloc(trace->threads.count + 1, sizeof *tracks->threads);
    if (!tracks->processes || !tracks->threads)
        return tt_error_no_memory();
    for (size_t i = 1; i < trace->processes.count; i++)
        if (strcmp(trace->processes.items[i]->host, trace->processes.items[0]->host) != 0)
            tracks->has_several_hosts = true;
    return tt_output_open_memory(&tracks->name);
}

void tt_tracks_close(struct tt_tracks *tracks) {
    free(tracks->processes);
    free(tracks->threads);
    free(tracks->values.items);
    tt_intern_free(&tracks->used_ids);
    tt_intern_free(&tracks->value_keys);
    if (tracks->name.start)
        tt_output_close(&tracks->name);
}

static uint32_t run_out_of_memory(struct tt_tracks *tracks) {
    tracks->canvas->output->status = -ENOMEM;
    return 0;
}

static uint32_t spare_id(struct tt_tracks *tracks) {
    return TT_FIRST_SPARE_ID + tracks->spare_ids++;
}

/* Viewers take equal ids for one process or thread, so the second to ask for an id gets a spare one. */
static uint32_t claim_id(struct tt_tracks *tracks, uint32_t wanted) {
    size_t known = tracks->used_ids.keys.count;
    if (wanted && wanted < TT_FIRST_SPARE_ID &&
        tt_intern_add(&tracks->used_ids, &wanted, sizeof wanted) == (int)known)
        return wanted;
    return spare_id(tracks);
}

/* Its name is what tracks->name holds. */
static uint32_t declare(struct tt_tracks *tracks, struct tt_track track) {
    track.id = ++tracks->count;
    track.name = tt_output_text(&tracks->name);
    if (tracks->name.status)
        return run_out_of_memory(tracks);
    tracks->canvas->track(tracks->canvas, &track);
    tt_output_clear(&tracks->name);
    return track.id;
}

static struct tt_process_track *process_track(struct tt_tracks *tracks, const struct tt_process *process) {
    struct tt_process_track *track = &tracks->processes[process->index];
    if (track->id)
        return track;
    track->pid = claim_id(tracks, process->pid);
    tt_output_string(&tracks->name, *process->name ? process->name : "process");
    if (tracks->has_several_hosts && *process->host)
        tt_output_printf(&tracks->name, " on %s", process->host);
    if (process->pid && track->pid != process->pid)
        tt_output_printf(&tracks->name, " (pid %u)", process->pid);
    track->id = declare(tracks, (struct tt_track){.kind = TT_TRACK_PROCESS, .pid = track->pid});
    return track;
}

static void put_thread_name(struct tt_output *output, const struct tt_thread *thread) {
    if (*thread->name)
        tt_output_string(output, thread->name);
    else if (thread->tid)
        tt_output_printf(output, "thread %u", thread->tid);
    else
        tt_output_string(output, "thread");
}

static uint32_t add_thread(struct tt_tracks *tracks, const struct tt_thread *thread) {
    struct tt_process_track *process = process_track(tracks, thread->process);
    bool is_main = thread->tid == thread->process->pid && !process->has_main_thread;
    process->has_main_thread |= is_main;
    uint32_t tid = is_main ? process->pid : claim_id(tracks, thread->tid);
    tracks->threads[thread->index].tid = tid;
    put_thread_name(&tracks->name, thread);
    return declare(
        tracks,
        (struct tt_track){.kind = TT_TRACK_THREAD, .parent = process->id, .pid = process->pid, .tid = tid});
}

static uint32_t add_beside_thread(struct tt_tracks *tracks, const struct tt_thread *thread,
                                  enum tt_track_kind kind, const char *name) {
    uint32_t *parent = &tracks->threads[thread->index].lanes[TT_LANE_THREAD];
    if (!*parent)
        *parent = add_thread(tracks, thread);
    put_thread_name(&tracks->name, thread);
    tt_output_printf(&tracks->name, ": %s", name);
    return declare(tracks, (struct tt_track){.kind = kind,
                                             .parent = *parent,
                                             .pid = tracks->processes[thread->process->index].pid,
                                             .tid = spare_id(tracks)});
}

uint32_t tt_tracks_add_lane(struct tt_tracks *tracks, const struct tt_thread *thread, enum tt_lane lane) {
    uint32_t id = lane == TT_LANE_THREAD ? add_thread(tracks, thread)
                                         : add_beside_thread(tracks, thread, TT_TRACK_LANE, lane_names[lane]);
    return tracks->threads[thread->index].lanes[lane] = id;
}

uint32_t tt_tracks_add_process_lane(struct tt_tracks *tracks, const struct tt_process *process,
                                    const char *name) {
    const struct tt_process_track *parent = process_track(tracks, process);
    tt_output_string(&tracks->name, name);
    return declare(tracks, (struct tt_track){.kind = TT_TRACK_LANE,
                                             .parent = parent->id,
                                             .pid = parent->pid,
                                             .tid = spare_id(tracks)});
}

uint32_t tt_tracks_counter(struct tt_tracks *tracks, const struct tt_thread *thread, unsigned counter) {
    uint32_t *id = &tracks->threads[thread->index].counters[counter];
    if (!*id)
        *id = add_beside_thread(tracks, thread, TT_TRACK_COUNTER,
                                tracks->trace->counters.keys.items[counter].bytes);
    return *id;
}

uint32_t tt_tracks_value(struct tt_tracks *tracks, const struct tt_event *event) {
    uint32_t key[] = {event->thread->process->index, event->site->name_index};
    int number = tt_intern_add(&tracks->value_keys, key, sizeof key);
    uint32_t *id = number < 0 ? NULL : tt_array_at(&tracks->values, number);
    if (!id)
        return run_out_of_memory(tracks);
    if (!*id) {
        const struct tt_process_track *process = process_track(tracks, event->thread->process);
        tt_output_string(&tracks->name, event->site->format);
        *id = declare(
            tracks, (struct tt_track){.kind = TT_TRACK_COUNTER, .parent = process->id, .pid = process->pid});
    }
    return *id;
}

uint32_t tt_tracks_add_notes(struct tt_tracks *tracks) {
    uint32_t id = spare_id(tracks);
    tt_output_string(&tracks->name, "timetrace notes");
    return declare(tracks, (struct tt_track){.kind = TT_TRACK_NOTES, .pid = id, .tid = id});
}
