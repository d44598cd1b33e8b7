#include "read/labels.h"

#include <stdlib.h>

#include "base/error.h"
#include "base/escape.h"
#include "base/number.h"
#include "read/source.h"

enum { PART_SIZE = 260, LABEL_SIZE = 2 * PART_SIZE + 4 * TT_NUMBER_ROOM };

struct style {
    bool with_host, with_pid;
};

static char *put_text(char *to, const char *text) {
    char *end = to + tt_escape_line_into(to, PART_SIZE, text, strlen(text));
    for (; to < end; to++)
        *to = *to == ']' ? ')' : *to == '[' ? '(' : *to;
    return end;
}

static char *put_label(char *to, const struct tt_thread *thread, struct style style) {
    const struct tt_process *process = thread->process;
    if (thread->label)
        return put_text(to, thread->label);
    if (style.with_host && *process->host)
        to = stpcpy(put_text(to, process->host), ":");
    if (style.with_pid && process->pid)
        to = stpcpy(tt_put_u64(to, process->pid), "/");
    return *thread->name ? put_text(to, thread->name)
                         : tt_put_u64(to, thread->tid ? thread->tid : thread->index + 1);
}

static struct style choose_style(const struct tt_trace *trace) {
    struct style style = {0};
    const char *host = "";
    for (size_t i = 0; i < trace->threads.count; i++) {
        const struct tt_process *process = trace->threads.items[i]->process;
        style.with_pid |= process != trace->threads.items[0]->process;
        style.with_host |= *host && *process->host && strcmp(host, process->host) != 0;
        host = *host ? host : process->host;
    }
    return style;
}

struct census {
    struct tt_intern wanted, given;
    TT_ARRAY(uint32_t) claims;
};

static int count_claim(struct census *census, const struct tt_thread *thread, struct style style) {
    char label[LABEL_SIZE];
    int index = tt_intern_add(&census->wanted, label, put_label(label, thread, style) - label);
    uint32_t *claims = index < 0 ? NULL : tt_array_at(&census->claims, index);
    if (!claims)
        return -ENOMEM;
    ++*claims;
    return 0;
}

static int give_label(struct tt_trace *trace, struct census *census, struct tt_thread *thread,
                      struct style style) {
    char label[LABEL_SIZE], *end = put_label(label, thread, style);
    if (census->claims.items[tt_intern_find(&census->wanted, label, end - label)] > 1 && *thread->name &&
        thread->tid)
        end = tt_put_u64(stpcpy(end, "."), thread->tid);
    char *stem_end = end;
    for (uint64_t serial = thread->index + 1; tt_intern_find(&census->given, label, end - label) >= 0;
         serial += trace->threads.count)
        end = tt_put_u64(stpcpy(stem_end, "#"), serial);
    thread->label = tt_trace_string(trace, label, end - label);
    return !thread->label || tt_intern_add(&census->given, label, end - label) < 0 ? -ENOMEM : 0;
}

int tt_labels_assign(struct tt_trace *trace) {
    struct style style = choose_style(trace);
    struct census census = {0};
    int status = 0;
    for (size_t i = 0; i < trace->threads.count && !status; i++)
        status = count_claim(&census, trace->threads.items[i], style);
    for (size_t i = 0; i < trace->threads.count && !status; i++)
        status = give_label(trace, &census, trace->threads.items[i], style);
    tt_intern_free(&census.wanted);
    tt_intern_free(&census.given);
    free(census.claims.items);
    return status;
}
