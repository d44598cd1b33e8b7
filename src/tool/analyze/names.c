#include "analyze/names.h"

#include <inttypes.h>
#include <stdlib.h>

#include "base/error.h"
#include "base/number.h"
#include "read/source.h"

int tt_grouping_parse(struct tt_grouping *grouping, const char *word) {
    if (!word)
        return 0;
    if (strcmp(word, "line") == 0)
        grouping->by_line = true;
    else if (strncmp(word, "arg", 3) == 0 && word[3] >= '1' && word[3] <= '0' + TT_MAX_ARGUMENTS && !word[4])
        grouping->argument = word[3] - '0';
    else
        return tt_error(EINVAL, "--group-by takes arg1 to arg%d, or line, not \"%.100s\"", TT_MAX_ARGUMENTS,
                        word);
    return 0;
}

/* The sites' names come first, so that numbers follow the catalog and not the order of events. */
int tt_names_open(struct tt_names *names, struct tt_trace *trace, const struct tt_grouping *grouping) {
    *names = (struct tt_names){.trace = trace, .grouping = grouping ? *grouping : (struct tt_grouping){0}};
    for (size_t i = 0; !names->grouping.by_message && i < trace->names.keys.count; i++)
        if (tt_intern_add(&names->texts, trace->names.keys.items[i].bytes,
                          trace->names.keys.items[i].length) < 0)
            return -ENOMEM;
    return tt_output_open_memory(&names->scratch);
}

void tt_names_close(struct tt_names *names) {
    if (names->scratch.start)
        tt_output_close(&names->scratch);
    tt_intern_free(&names->texts);
    tt_intern_free(&names->seen);
    free(names->by_seen.items);
    free(names->by_site.items);
    *names = (struct tt_names){0};
}

bool tt_site_is_named_by_text(const struct tt_site *site) {
    return site->kind != TT_EVENT_VALUE && strcmp(site->format, "%s") == 0 &&
           (tt_message_types(site->message) & 15) == TT_TYPE_STRING;
}

/* How many numbers a line of a text trace has is known only from the line. */
static bool may_have_argument(const struct tt_site *site, int number) {
    return number && site->kind != TT_EVENT_VALUE &&
           (tt_message_is_verbatim(site->message) || tt_message_types(site->message) >> 4 * (number - 1));
}

/* An empty text would make a row that nobody can see or ask for, so it keeps the site's name. */
static void put_message(struct tt_output *output, const struct tt_site *site, const uint8_t *arguments,
                        uint32_t size, bool may_be_empty) {
    if (site->begin)
        tt_output_string(output, "end ");
    size_t start = tt_output_size(output);
    tt_message_render(site->message, arguments, size, output);
    if (tt_output_size(output) == start && !may_be_empty)
        tt_output_string(output, site->format);
}

static void put_argument(struct tt_output *output, const struct tt_argument *argument) {
    char *to = tt_output_reserve(output, TT_NUMBER_ROOM);
    if (argument->kind == TT_ARGUMENT_SIGNED)
        output->next = tt_put_i64(to, argument->as_signed);
    else if (argument->kind == TT_ARGUMENT_UNSIGNED)
        output->next = tt_put_u64(to, argument->as_unsigned);
    else if (argument->kind == TT_ARGUMENT_DOUBLE)
        output->next = tt_put_double(to, argument->as_double);
    else if (argument->kind == TT_ARGUMENT_POINTER)
        tt_output_printf(output, "0x%" PRIx64, argument->as_unsigned);
    else
        tt_output_bytes(output, argument->text, argument->length);
}

static void put_group(struct tt_output *output, const struct tt_site *site, const uint8_t *packed,
                      uint32_t size, int number) {
    struct tt_argument arguments[TT_MAX_ARGUMENTS];
    if (tt_message_unpack(site->message, packed, size, arguments) < number)
        return;
    tt_output_string(output, " [arg");
    tt_output_char(output, (char)('0' + number));
    tt_output_char(output, '=');
    put_argument(output, &arguments[number - 1]);
    tt_output_char(output, ']');
}

/* Without its folders, so that builds in two checkouts have the same names. */
static void put_line(struct tt_output *output, const struct tt_site *site) {
    const char *slash = strrchr(site->file, '/');
    if (!*site->file)
        return;
    tt_output_string(output, " [");
    tt_output_string(output, slash ? slash + 1 : site->file);
    tt_output_char(output, ':');
    output->next = tt_put_u64(tt_output_reserve(output, TT_NUMBER_ROOM), site->line);
    tt_output_char(output, ']');
}

static int number_scratch(struct tt_names *names) {
    const char *text = tt_output_text(&names->scratch);
    return names->scratch.status ? tt_error_no_memory() : tt_intern_add(&names->texts, text, strlen(text));
}

int tt_names_with_prefix(struct tt_names *names, const char *prefix, uint32_t number) {
    tt_output_clear(&names->scratch);
    tt_output_string(&names->scratch, prefix);
    tt_output_string(&names->scratch, tt_names_text(names, number));
    return number_scratch(names);
}

static int number_made_name(struct tt_names *names, const struct tt_site *site) {
    if (names->made < TT_NAMES_MOST_MADE) {
        size_t known = names->texts.keys.count;
        int number = number_scratch(names);
        names->made += names->texts.keys.count - known;
        return number;
    }
    const char *text = tt_output_text(&names->scratch);
    int number = tt_intern_find(&names->texts, text, strlen(text));
    if (number >= 0)
        return number;
    if (!names->has_overflowed &&
        tt_trace_note(names->trace, TT_NOTE_INFO,
                      "arguments make more than %d different names; later ones are counted together, under "
                      "their format and \"[other]\"",
                      TT_NAMES_MOST_MADE))
        return -ENOMEM;
    names->has_overflowed = true;
    tt_output_clear(&names->scratch);
    tt_output_string(&names->scratch, site->name);
    tt_output_string(&names->scratch, " [other]");
    return number_scratch(names);
}

static int build_name(struct tt_names *names, const struct tt_site *site, const uint8_t *arguments,
                      uint32_t arguments_size, bool is_text) {
    const struct tt_grouping *grouping = &names->grouping;
    struct tt_output *scratch = &names->scratch;
    bool is_message = is_text || grouping->by_message;
    bool is_grouped = may_have_argument(site, grouping->argument) && !(is_text && grouping->argument == 1);
    tt_output_clear(scratch);
    if (is_message && arguments)
        put_message(scratch, site, arguments, arguments_size, grouping->by_message);
    else
        tt_output_string(scratch, site->name);
    if (is_grouped && arguments)
        put_group(scratch, site, arguments, arguments_size, grouping->argument);
    if (grouping->by_line)
        put_line(scratch, site);
    if (is_message || is_grouped)
        return grouping->by_message ? number_scratch(names) : number_made_name(names, site);

    int number = number_scratch(names);
    uint32_t *known = number < 0 ? NULL : tt_array_at(&names->by_site, site->index);
    if (!known)
        return -ENOMEM;
    *known = (uint32_t)number + 1;
    return number;
}

/* A program has few such texts and records each often, so a text is rendered only the first time. */
int tt_names_work_out(struct tt_names *names, const struct tt_site *site, const uint8_t *arguments,
                      uint32_t arguments_size) {
    uint8_t key[sizeof site->index + 64];
    size_t length = sizeof site->index + arguments_size, place = names->seen.keys.count;
    bool is_text = tt_site_is_named_by_text(site);
    if (!is_text || !arguments || length > sizeof key)
        return build_name(names, site, arguments, arguments_size, is_text);
    memcpy(mempcpy(key, &site->index, sizeof site->index), arguments, arguments_size);
    int seen = tt_intern_find(&names->seen, key, length);
    if (seen >= 0)
        return (int)names->by_seen.items[seen];
    int number = build_name(names, site, arguments, arguments_size, true);
    if (number < 0 || place == TT_NAMES_MOST_MADE)
        return number;
    if (!tt_array_extend(&names->by_seen, place + 1) || tt_intern_add(&names->seen, key, length) < 0)
        return -ENOMEM;
    names->by_seen.items[place] = (uint32_t)number;
    return number;
}
