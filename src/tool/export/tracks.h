/* The tracks of a timeline, each declared on the canvas when it is first asked for. A track is 0 if memory
 * ran out, and the canvas's output has then failed. */
#ifndef TT_EXPORT_TRACKS_H
#define TT_EXPORT_TRACKS_H

#include "export/canvas.h"
#include "read/trace.h"

enum tt_lane {
    TT_LANE_THREAD,
    TT_LANE_STEPS,
    TT_LANE_OFF_CPU,
    TT_LANE_CUT,
    TT_LANE_SAMPLES,
    TT_LANE_WAITS,
    TT_LANE_TURNS,
    TT_LANE_COUNT
};

/* Made-up process and thread ids start here, above any of Linux's. */
enum { TT_FIRST_SPARE_ID = 10000000 };

struct tt_thread_tracks {
    uint32_t tid; /* on the canvas, once it has a lane */
    uint32_t lanes[TT_LANE_COUNT];
    uint32_t counters[TT_EVENT_MAX_COUNTERS];
};

struct tt_process_track {
    uint32_t id, pid;
    bool has_main_thread;
};

struct tt_tracks {
    const struct tt_trace *trace;
    struct tt_canvas *canvas;
    uint32_t count, spare_ids;
    bool has_several_hosts;
    struct tt_intern used_ids;
    struct tt_process_track *processes;
    struct tt_thread_tracks *threads;
    struct tt_intern value_keys;
    TT_ARRAY(uint32_t) values;
    struct tt_output name;
};

int tt_tracks_open(struct tt_tracks *tracks, const struct tt_trace *trace, struct tt_canvas *canvas);
void tt_tracks_close(struct tt_tracks *tracks);

uint32_t tt_tracks_add_lane(struct tt_tracks *tracks, const struct tt_thread *thread, enum tt_lane lane);

static inline uint32_t tt_tracks_lane(struct tt_tracks *tracks, const struct tt_thread *thread,
                                      enum tt_lane lane) {
    uint32_t id = tracks->threads[thread->index].lanes[lane];
    return id ? id : tt_tracks_add_lane(tracks, thread, lane);
}

/* A process has at most this many lanes of one name. */
enum { TT_MOST_PROCESS_LANES = 1024 };
uint32_t tt_tracks_add_process_lane(struct tt_tracks *tracks, const struct tt_process *process,
                                    const char *name);

uint32_t tt_tracks_counter(struct tt_tracks *tracks, const struct tt_thread *thread, unsigned counter);

/* The threads of a process share a value's track: they all see the one queue. */
uint32_t tt_tracks_value(struct tt_tracks *tracks, const struct tt_event *event);

uint32_t tt_tracks_add_notes(struct tt_tracks *tracks);

#endif
