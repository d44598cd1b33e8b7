#include <stdlib.h>

#include "base/error.h"
#include "base/warn.h"
#include "cli/format_option.h"
#include "cli/input.h"
#include "live/poster.h"
#include "report/sites_table.h"
#include "ttrace/selections.h"

enum { MOST_SWITCHES = 64 };

/* Each ends with a NULL. */
static const char *on[MOST_SWITCHES + 1], *off[MOST_SWITCHES + 1];
static const char *format;

/* The word is one pattern, commas and all. Returns an exit status. */
static int add_switch(char *list, const char *word, bool is_on) {
    char text[TT_MAX_PATTERNS + 2];
    size_t length = 0;
    if (!*word)
        return tt_command_misused("--%s needs a pattern, such as 'items.c:*' or '*resized*'",
                                  is_on ? "on" : "off");
    for (; *word && length < TT_MAX_PATTERNS; word++) {
        if (*word == ',' || (*word == '\\' && !word[1]))
            text[length++] = '\\';
        else if (*word == '\\')
            text[length++] = *word++;
        text[length++] = *word;
    }
    if (!tt_patterns_append(list, (struct tt_pattern){text, text + length, is_on}))
        return tt_command_misused("the patterns must fit in %d bytes", TT_MAX_PATTERNS);
    return TT_EXIT_OK;
}

/* The last match wins, so their order matters. A program's arguments lie in memory in the order given. */
static int list_switches(char *list) {
    int status = TT_EXIT_OK;
    for (const char **next_on = on, **next_off = off; !status && (*next_on || *next_off);) {
        bool is_on = !*next_off || (*next_on && (uintptr_t)*next_on < (uintptr_t)*next_off);
        status = add_switch(list, is_on ? *next_on++ : *next_off++, is_on);
    }
    return status;
}

static int post(struct tt_attachment *attachment, const char *patterns) {
    int is_in_force = tt_poster_switch(attachment, patterns);
    if (!is_in_force)
        tt_warn("%s is not recording just now; if it is running, it makes the switch before its "
                "next event",
                attachment->name);
    tt_attach_close(attachment);
    return is_in_force < 0 ? is_in_force : 0;
}

static int post_to_all(const struct tt_inputs *inputs, const char *patterns) {
    struct tt_attachment *attachment;
    int status = 0;
    for (size_t i = 0; !status && i < inputs->path_count; i++) {
        status = tt_attach_path(&attachment, inputs->paths[i]);
        if (status == -ENODATA)
            return tt_error(ENODATA, "%s; --on and --off need that, or --pid", TimeTrace_errorMessage());
        status = status ? status : post(attachment, patterns);
    }
    for (size_t i = 0; !status && i < inputs->pid_count; i++) {
        pid_t pid;
        status = tt_attach_parse_pid(inputs->pids[i], &pid);
        status = status ? status : tt_attach_pid(&attachment, pid);
        status = status ? status : post(attachment, patterns);
    }
    return status;
}

static void report_unmatched(const char *patterns, const struct tt_trace *trace) {
    for (struct tt_pattern pattern; tt_patterns_next(&patterns, &pattern);) {
        const char *fault = tt_pattern_fault(pattern, trace);
        if (fault)
            tt_warn("the pattern \"%.*s\" %s; it stays in force for sites that are reached later",
                    (int)(pattern.end - pattern.text), pattern.text, fault);
    }
}

static int show(struct tt_view *view, const struct tt_inputs *inputs, const char *posted) {
    struct tt_cursor *cursor = tt_input_open_listed(inputs);
    if (!cursor)
        return TT_EXIT_ERROR;
    struct tt_hits hits;
    int status = tt_hits_count(&hits, cursor);
    if (posted) {
        tt_input_report_damage(cursor);
        report_unmatched(posted, cursor->trace);
    } else {
        tt_input_report_notes(cursor);
    }
    if (!status)
        tt_sites_show(view, &hits, cursor->trace, posted);
    free(hits.sites.items);
    tt_input_close(cursor);
    return status ? tt_command_fail() : TT_EXIT_OK;
}

/* Before a switch, so that a command that is refused has changed nothing. */
static int check_filters(void) {
    struct tt_filter filter = {0};
    int status = tt_filter_open(&filter, &tt_input_filters);
    tt_filter_close(&filter);
    return status;
}

static int run(int count, char **paths) {
    char patterns[TT_MAX_PATTERNS + 1] = "";
    struct tt_inputs inputs = tt_input_list(count, paths);
    struct tt_view view;
    if (list_switches(patterns) || tt_view_open(&view, format))
        return TT_EXIT_ERROR;
    int status = *patterns && (check_filters() || post_to_all(&inputs, patterns))
                     ? tt_command_fail()
                     : show(&view, &inputs, *patterns ? patterns : NULL);
    return tt_view_close(&view) ? TT_EXIT_ERROR : status;
}

static const struct tt_option options[] = {
    {"on", 0, "PATTERN", "switch these sites on; may be repeated", on, MOST_SWITCHES},
    {"off", 0, "PATTERN", "switch these sites off; may be repeated", off, MOST_SWITCHES},
    TT_FORMAT_OPTION(&format),
    {0}};

const struct tt_command tt_sites_command = {
    .name = "sites",
    .summary = "List call sites with their hits, and switch them on and off",
    .usage = "(--pid PID | TRACE) [--on PATTERN] [--off PATTERN]",
    .details = "A site is listed once it has been reached, and its hits are the events that the\n"
               "trace still holds. A pattern matches a whole format, file or file:line, with *\n"
               "and ? as in the shell; the last match wins. Switching needs a process or its\n"
               "live file.",
    .example = "timetrace sites --pid 1234 --off '*' --on 'items.c:*'",
    .options = options,
    .more_options = tt_input_options,
    .run = run};
