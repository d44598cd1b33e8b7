#include <strings.h>
#include <unistd.h>

#include "base/error.h"
#include "base/warn.h"
#include "cli/destination.h"
#include "cli/input.h"
#include "export/export.h"
#include "export/flows.h"
#include "write/text.h"
#include "write/ttrace.h"

static const char *path, *format_name, *by_id, *from, *to;
static struct tt_flows flows;

static int write_perfetto(struct tt_cursor *cursor, struct tt_output *output) {
    return tt_export_perfetto(cursor, output, by_id ? &flows : NULL);
}

static int write_json(struct tt_cursor *cursor, struct tt_output *output) {
    return tt_export_json(cursor, output, by_id ? &flows : NULL);
}

static int write_text(struct tt_cursor *cursor, struct tt_output *output) {
    return tt_text_write(cursor, output, 0);
}

static const struct format {
    const char *names[3]; /* each is an extension too */
    int (*write)(struct tt_cursor *cursor, struct tt_output *output);
    bool is_binary, has_arrows;
} formats[] = {
    {{"pftrace", "perfetto", "perfetto-trace"}, write_perfetto, .is_binary = true, .has_arrows = true},
    {{"json"}, write_json, .has_arrows = true},
    {{"csv"}, tt_export_csv, .is_binary = false},
    {{"folded"}, tt_export_folded, .is_binary = false},
    {{"txt", "text"}, write_text, .is_binary = false},
    {{"ttrace"}, tt_ttrace_write, .is_binary = true},
};

#define FORMAT_LIST "pftrace, json, csv, folded, txt or ttrace"

static const struct format *find_format(const char *name) {
    for (const struct format *format = formats; format < formats + TT_COUNT(formats); format++)
        for (size_t i = 0; i < TT_COUNT(format->names) && format->names[i]; i++)
            if (strcasecmp(name, format->names[i]) == 0)
                return format;
    return NULL;
}

/* Returns NULL after saying why. */
static const struct format *choose_format(void) {
    const char *dot = strrchr(path, '.');
    const struct format *format = find_format(format_name ? format_name : dot ? dot + 1 : "");
    const char *writer = tt_destination_writer(path);
    if (!format && format_name)
        tt_command_misused("unknown format \"%s\": choose " FORMAT_LIST, format_name);
    else if (!format && writer)
        tt_command_misused("`timetrace %s` writes %s files", writer, dot);
    else if (!format)
        tt_command_misused("cannot tell the format from the name \"%s\": give --format " FORMAT_LIST, path);
    else if (by_id && !format->has_arrows && !tt_input_aligns())
        tt_command_misused("--by-id draws arrows, which only pftrace and json have");
    else if (format->is_binary && strcmp(path, "-") == 0 && isatty(STDOUT_FILENO))
        tt_command_misused("%s is binary and stdout is a terminal: give -o a file", format->names[0]);
    else
        return format;
    return NULL;
}

static int run(int count, char **operands) {
    if (!path)
        return tt_command_misused("name the output with -o FILE");
    if (!from != !to || (from && !by_id))
        return tt_command_misused("--from and --to say where arrows start and end: give both, with --by-id");
    if (from && (!*from || !*to))
        return tt_command_misused("--%s needs some text", *from ? "to" : "from");
    const struct format *format = choose_format();
    tt_input_crossings = (struct tt_align_options){by_id, from, to};
    struct tt_cursor *cursor = format ? tt_input_open(count, operands) : NULL;
    if (!cursor)
        return TT_EXIT_ERROR;
    bool follows_ids = by_id && format->has_arrows;
    struct tt_output *output = follows_ids && tt_flows_open(&flows, cursor, from, to)
                                   ? NULL
                                   : tt_destination_open(path, count, operands);
    int status = output ? tt_destination_close(format->write(cursor, output)) : -1;
    tt_input_report_notes(cursor);
    if (!status && follows_ids && !flows.has_arrows)
        tt_warn("there are no arrows: %s",
                *flows.absence ? flows.absence
                               : "no two events share a first argument with no history missing between them");
    int exit_status = status ? tt_command_fail() : TT_EXIT_OK;
    tt_flows_close(&flows);
    tt_input_close(cursor);
    return exit_status;
}

static const struct tt_option options[] = {
    {"output", 'o', "FILE", "where to write; - is stdout", .given = &path},
    {"format", 0, "NAME", FORMAT_LIST, .given = &format_name},
    {"by-id", 0, NULL, "draw arrows between events with the same first argument", .given = &by_id},
    {"from", 0, "TEXT", "start the arrows only at events that contain this text", .given = &from},
    {"to", 0, "TEXT", "and end them at events that contain this", .given = &to},
    {0},
};

const struct tt_command tt_export_command = {
    .name = "export",
    .summary = "Convert traces for Perfetto, a SQL engine or another tool",
    .usage = "-o FILE [OPTION]... TRACE...",
    .details = "Open a .pftrace file at https://ui.perfetto.dev. Several traces are merged on one timeline.\n"
               "The format is FILE's extension, unless --format names it.",
    .example = "timetrace export -o server.pftrace server.ttrace",
    .options = options,
    .more_options = tt_input_options,
    .run = run,
};
