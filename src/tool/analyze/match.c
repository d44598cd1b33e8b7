#include "analyze/match.h"

#include <stdlib.h>

#include "analyze/names.h"
#include "base/error.h"

static const char *text_of(struct tt_output *scratch) {
    const char *text = tt_output_text(scratch);
    if (!scratch->status)
        return text;
    tt_error_describe("out of memory");
    return NULL;
}

const char *tt_message_of(const struct tt_event *event, struct tt_output *scratch) {
    tt_output_clear(scratch);
    if (event->kind == TT_EVENT_END ? event->site->begin != NULL : tt_event_marks_request(event))
        scratch->next = tt_put_event_prefix(tt_output_reserve(scratch, TT_EVENT_PREFIX_ROOM), event);
    tt_event_message(event, scratch);
    return text_of(scratch);
}

/* An id that one message prints as an integer and another as a whole double is the same id. */
bool tt_request_id_of_any(const struct tt_event *event, uint64_t *id) {
    struct tt_argument arguments[TT_MAX_ARGUMENTS];
    if (tt_kind_has_id(event->kind)) {
        *id = event->key;
        return true;
    }
    if (event->kind == TT_EVENT_VALUE || tt_event_arguments(event, arguments) <= 0)
        return false;
    const struct tt_argument *first = &arguments[0];
    *id = first->as_unsigned;
    if (first->kind == TT_ARGUMENT_DOUBLE && __builtin_fabs(first->as_double) < 0x1p63 &&
        (double)(int64_t)first->as_double == first->as_double)
        *id = (uint64_t)(int64_t)first->as_double;
    if (first->kind == TT_ARGUMENT_STRING) {
        *id = 0xcbf29ce484222325; /* FNV-1a */
        for (size_t i = 0; i < first->length; i++)
            *id = (*id ^ (uint8_t)first->text[i]) * 0x100000001b3;
    }
    return true;
}

int tt_match_open(struct tt_match *match, const char *text) {
    *match = (struct tt_match){.text = text};
    if (strncmp(text, "begin ", strlen("begin ")) == 0)
        match->after_begin = text + strlen("begin ");
    return tt_output_open_memory(&match->message);
}

void tt_match_close(struct tt_match *match) {
    if (match->text)
        tt_output_close(&match->message);
    free(match->verdicts.items);
}

/* Numbers cannot supply most letters, so each run of those in the text must be in the name. */
static bool arguments_may_supply(const struct tt_site *site, const char *text) {
    static const char in_numbers[] = "0123456789abcdefABCDEFxXpPiInNlLu()+-.=% ";
    if (tt_message_is_verbatim(site->message) || site->kind >= TT_EVENT_REQUEST_BEGIN)
        return true;
    if (!tt_message_types(site->message))
        return strchr(site->name, '%');
    for (const char *percent = site->name; (percent = strchr(percent, '%')); percent++) {
        char conversion = percent[1 + strspn(percent + 1, "0123456789$#'+-.* IhlLqjzt")];
        if (!conversion || !strchr("%diouxXeEfFgGaAp", conversion))
            return true;
    }
    size_t name_length = strlen(site->name);
    while (*(text += strspn(text, in_numbers))) {
        size_t run = strcspn(text, in_numbers);
        if (!memmem(site->name, name_length, text, run))
            return false;
        text += run;
    }
    return true;
}

static bool starts_with(const char *text, const char *start) {
    return strncmp(text, start, strlen(start)) == 0;
}

/* In a text trace, the end of a span is a line such as "end parse (120.0 ns)". */
static bool is_end(const struct tt_site *site) {
    return site->kind == TT_EVENT_END || site->kind == TT_EVENT_REQUEST_END ||
           (tt_message_is_verbatim(site->message) && starts_with(site->name, "end ") &&
            strstr(site->name, " (? ns)"));
}

static bool holds(const struct tt_match *match, const struct tt_site *site, const char *text) {
    if (is_end(site))
        return starts_with(text, match->text);
    return strstr(text, match->text) ||
           (site->kind == TT_EVENT_BEGIN && match->after_begin && starts_with(text, match->after_begin));
}

static enum tt_match_verdict judge_site(const struct tt_match *match, const struct tt_site *site) {
    const char *needed =
        site->kind == TT_EVENT_BEGIN && match->after_begin ? match->after_begin : match->text;
    return tt_kind_is_layer(site->kind)         ? TT_MATCH_NEVER
           : holds(match, site, site->name)     ? TT_MATCH_ALWAYS
           : arguments_may_supply(site, needed) ? TT_MATCH_BY_MESSAGE
                                                : TT_MATCH_NEVER;
}

enum tt_closeness tt_closeness_of(const char *name, const char *text) {
    const char *found = strstr(name, text);
    if (found != name)
        return found ? TT_CLOSE_INSIDE : TT_CLOSE_NOT;
    return name[strlen(text)] ? TT_CLOSE_PREFIX : TT_CLOSE_WHOLE;
}

const char *tt_run_time_name_of(const struct tt_event *begin, struct tt_output *scratch) {
    tt_output_clear(scratch);
    tt_event_message(begin, scratch);
    return text_of(scratch);
}

int tt_match_judge(struct tt_match *match, const struct tt_event *event) {
    uint8_t *verdict = tt_array_at(&match->verdicts, event->site->index);
    if (!verdict)
        return -ENOMEM;
    if (*verdict == TT_MATCH_UNJUDGED)
        *verdict = judge_site(match, event->site);
    if (*verdict != TT_MATCH_BY_MESSAGE)
        return *verdict == TT_MATCH_ALWAYS;
    if (match->closeness) {
        const char *name = tt_run_time_name_of(event, &match->message);
        return name ? tt_closeness_of(name, match->text) == match->closeness : -ENOMEM;
    }
    const char *message = tt_message_of(event, &match->message);
    return message ? holds(match, event->site, message) : -ENOMEM;
}

/* What a name only contains is left to tt_match_judge(), since a message may contain it as well. */
static enum tt_closeness closeness_of_site(const struct tt_site *site, const char *text) {
    enum tt_closeness closeness = site->end ? tt_closeness_of(site->name, text) : TT_CLOSE_NOT;
    return closeness >= TT_CLOSE_PREFIX ? closeness : TT_CLOSE_NOT;
}

int tt_match_open_span(struct tt_match *match, const char *text, const struct tt_trace *trace,
                       enum tt_closeness at_run_time) {
    int status = tt_match_open(match, text);
    enum tt_closeness best = at_run_time >= TT_CLOSE_PREFIX ? at_run_time : TT_CLOSE_NOT;
    for (size_t i = 0; i < trace->sites.count; i++) {
        enum tt_closeness closeness = closeness_of_site(trace->sites.items[i], text);
        best = closeness > best ? closeness : best;
    }
    match->closeness = best;
    for (size_t i = 0; !status && best && i < trace->sites.count; i++) {
        const struct tt_site *site = trace->sites.items[i];
        uint8_t *verdict = tt_array_at(&match->verdicts, i);
        if (!verdict)
            return -ENOMEM;
        *verdict = closeness_of_site(site, text) == best                                ? TT_MATCH_ALWAYS
                   : at_run_time == best && site->end && tt_site_is_named_by_text(site) ? TT_MATCH_BY_MESSAGE
                                                                                        : TT_MATCH_NEVER;
    }
    return status;
}
