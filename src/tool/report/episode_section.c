/* The timeline of the worst request, beside the threads that it ran on and waited for. */
#include "read/layer.h"
#include "read/source.h"
#include "report/axis.h"
#include "report/html.h"
#include "report/lane.h"
#include "report/report.h"

static void write_axis(const struct tt_episode *episode, struct tt_output *html) {
    double whole = (double)(episode->to - episode->from);
    struct tt_axis axis = tt_axis_linear(0, whole, 0, 1, 10);
    tt_output_string(html, "<div></div><div class=ticks>");
    for (int i = 0; i < axis.tick_count && axis.ticks[i] < 0.96 * whole; i++) {
        tt_output_printf(html, "<span style=left:%.2f%%>", 100 * axis.ticks[i] / whole);
        tt_axis_label(html, axis.ticks[i]);
        tt_output_string(html, "</span>");
    }
    tt_output_string(html, "</div>\n");
}

static void write_role(const struct tt_actor *actor, struct tt_output *html) {
    if (actor->role != TT_ROLE_AWAITED) {
        tt_output_string(html, actor->role == TT_ROLE_RUNS_IT ? "runs the request" : "busy at the same time");
        return;
    }
    const struct tt_wait *wait = &actor->wait->wait;
    if (wait->kind == TT_WAIT_LOCK) {
        tt_output_string(html, "holds ");
        tt_html_text(html, *wait->object ? wait->object : "a lock");
        tt_output_string(html, ", which ");
    }
    tt_html_text(html, actor->waiter->label);
    tt_output_string(html, wait->kind == TT_WAIT_LOCK ? " waits for" : " waits for it");
}

/* An empty stretch of a lane must not pass for an idle thread. */
static void write_lacks(const struct tt_episode *episode, const struct tt_thread *thread,
                        struct tt_output *html) {
    static const char *const sources[TT_LAYER_SOURCES] = {
        [TT_LAYER_SWITCHES] = "switches", [TT_LAYER_SAMPLES] = "samples", [TT_LAYER_WAITS] = "waits"};
    for (enum tt_layer_source source = 0; source < TT_LAYER_SOURCES; source++)
        if (tt_process_lacks(thread->process, source, episode->from, episode->to))
            tt_output_printf(html, "; some %s may be missing", sources[source]);
    if (thread->has_wrapped && tt_process_time(thread->process, thread->history_ticks) > episode->from)
        tt_output_string(html, "; its events may be overwritten");
}

static bool has_something_to_show(const struct tt_episode *episode) {
    for (size_t i = 0; i < episode->actor_count; i++)
        for (size_t j = 0; j < episode->actors[i].stretches->count; j++)
            if (episode->actors[i].stretches->items[j].kind != TT_STRETCH_SPAN ||
                episode->actors[i].stretches->items[j].depth)
                return true;
    return episode->actor_count > 1;
}

static bool has_layers(const struct tt_thread *thread) {
    return thread->process->has_samples || thread->process->has_waits || thread->process->has_switches;
}

static void write_key(const struct tt_episode *episode, struct tt_output *html) {
    tt_output_string(html, "<p class=hint>Point at a box for its length. A thread has its "
                           "<span class=\"swatch usual\">spans</span>");
    if (has_layers(episode->actors[0].thread))
        tt_output_string(html,
                         ", the <span class=\"swatch call\">calls</span> that samples and waits found it in, "
                         "its <span class=swatch>waits and preemptions</span>, and its time "
                         "<span class=\"swatch off\">blocked</span>.</p>");
    else
        tt_output_string(html, "; <code>timetrace run --all</code> would add its calls and waits.</p>");
}

void tt_report_episode(const struct tt_episode *episode, struct tt_output *html) {
    if (!has_something_to_show(episode))
        return;
    tt_output_string(html, "<section id=timeline><h2>The worst request, and the threads around it</h2>");
    write_key(episode, html);
    tt_output_string(html, "<div class=lanes>");
    write_axis(episode, html);
    tt_output_string(html, "<div><b>The request</b></div><div class=lane>\n");
    tt_lane_write_steps(episode, html);
    for (const struct tt_actor *actor = episode->actors; actor < episode->actors + episode->actor_count;
         actor++) {
        /* The request's own lane names such a thread already. */
        if (!actor->stretches->count && !has_layers(actor->thread) && actor->role == TT_ROLE_RUNS_IT)
            continue;
        tt_output_string(html, "</div><div><b>");
        tt_html_text(html, actor->thread->label);
        tt_output_string(html, "</b><p class=hint>");
        write_role(actor, html);
        write_lacks(episode, actor->thread, html);
        tt_output_string(html, "</p></div><div class=lane>\n");
        tt_lane_write_thread(episode, actor->stretches, html);
    }
    tt_output_string(html, "</div></div>");
    if (episode->actors_left_out)
        tt_output_printf(html, "<p class=hint>Threads left out: %zu.</p>", episode->actors_left_out);
    tt_output_string(html, "</section>\n");
}
