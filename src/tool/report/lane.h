/* One lane of the worst request's timeline, as rows of boxes in HTML. */
#ifndef TT_REPORT_LANE_H
#define TT_REPORT_LANE_H

#include "report/episode.h"

/* The request's own steps. */
void tt_lane_write_steps(const struct tt_episode *episode, struct tt_output *html);

/* A thread's spans, then its calls as samples and waits show them, its waits, and its time off the CPU. */
void tt_lane_write_thread(const struct tt_episode *episode, const tt_episode_stretches *stretches,
                          struct tt_output *html);

#endif
