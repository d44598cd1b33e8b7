/* Reads a list of counters in any of its forms, and the files that it names. */
#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>
#include <unistd.h>

#include "base/error.h"
#include "pmu/fields.h"
#include "pmu/list.h"
#include "pmu/names.h"
#include "pmu/presets.h"

struct parser {
    struct tt_pmu_plan *plan;
    const struct tt_pmu_machine *machine;
    const char *path; /* of the file being read, or NULL */
    int depth, names;
    bool is_located; /* the message already says where */
};

static int parse_file(struct parser *parser, const char *path);
static int parse_text(struct parser *parser, const char *text, bool splits_at_spaces, int *line);

static bool same_terms(const struct tt_pmu_counter *a, const struct tt_pmu_counter *b) {
    bool same = a->term_count == b->term_count;
    for (int i = 0; same && i < a->term_count; i++)
        same = tt_pmu_event_equals(&a->terms[i].event, &b->terms[i].event) &&
               a->terms[i].weight == b->terms[i].weight;
    return same;
}

/* Sets overlap, so a counter that is named twice is kept once. */
static int add_counter(struct tt_pmu_plan *plan, const struct tt_pmu_counter *counter) {
    int earlier = tt_pmu_plan_find(plan, counter->label);
    if (earlier >= 0 && same_terms(counter, &plan->counters[earlier]))
        return 0;
    if (earlier >= 0)
        return tt_error(EINVAL, "two different counters have the label \"%s\"", counter->label);
    if (plan->count == TT_PMU_MAX_COUNTERS)
        return tt_error(E2BIG, "a list may have at most %d counters, and \"%s\" is one more",
                        TT_PMU_MAX_COUNTERS, counter->label);
    plan->counters[plan->count++] = *counter;
    return 0;
}

static int check_length(const char *text) {
    if (strlen(text) < TT_PMU_LABEL_SIZE)
        return 0;
    return tt_error(E2BIG, "a name or label may have at most %d bytes, and \"%.40s...\" is longer",
                    TT_PMU_LABEL_SIZE - 1, text);
}

static int add_typed(struct parser *parser, const char *label, const char *type, const char *value) {
    struct tt_pmu_counter counter = {0};
    int status;
    if ((status = check_length(label)) || (status = check_length(type)) || (status = check_length(value)) ||
        (status = tt_pmu_name_encode_typed(parser->machine, type, value, &counter)))
        return status;
    snprintf(counter.label, sizeof counter.label, "%s", label);
    return add_counter(parser->plan, &counter);
}

static int add_name(struct parser *parser, const char *name) {
    struct tt_pmu_counter counter = {0};
    const char *set = tt_pmu_set_find(name, parser->machine->family);
    int status, line;
    if (*name == '@')
        return parse_file(parser, name + 1);
    if (set)
        return parse_text(parser, set, false, &line);
    /* Finding that a name is another CPU's is slow, so do it once. */
    int earlier = tt_pmu_plan_find(parser->plan, name);
    if (earlier >= 0 && parser->plan->counters[earlier].error)
        return 0;
    if ((status = check_length(name)) || (status = tt_pmu_name_encode(parser->machine, name, &counter)))
        return status;
    return add_counter(parser->plan, &counter);
}

static bool is_number(const char *field) {
    return *field >= '0' && *field <= '9' && !tt_pmu_preset_is_code(field);
}

/* κProf's "R:0x412E". */
static bool is_lettered(const char *field) {
    return field[0] && field[1 + strspn(field + 1, " ")] == ':';
}

static int add_lettered(struct parser *parser, const char *label, const char *field) {
    const char *value = strchr(field, ':') + 1;
    return add_typed(parser, label, (char[]){field[0], '\0'}, value + strspn(value, " "));
}

/* κProf's "label,TYPE,VALUE", even if its type is misspelt. */
static bool starts_typed(char **fields, size_t count) {
    if (count < 2)
        return false;
    bool is_constant =
        strncasecmp(fields[1], "PERF_", 5) == 0 && strncasecmp(fields[1], "PERF_COUNT", 10) != 0;
    return is_constant || (count >= 3 && is_number(fields[1])) || (count == 3 && is_number(fields[2]));
}

/* Returns how many fields it took, or -errno. */
static int add_entry(struct parser *parser, char **fields, size_t count) {
    int status, taken = 1;
    if (++parser->names > TT_PMU_MAX_NAMES)
        return tt_error(E2BIG, "a list may have at most %d names, repeats included", TT_PMU_MAX_NAMES);
    if (is_lettered(fields[0]) && *fields[0] != '@') {
        status = add_lettered(parser, fields[0], fields[0]);
    } else if (count >= 2 && is_lettered(fields[1])) {
        status = add_lettered(parser, fields[0], fields[1]);
        taken = 2;
    } else if (starts_typed(fields, count)) {
        status = count >= 3 ? add_typed(parser, fields[0], fields[1], fields[2])
                            : tt_error(EINVAL, "\"%s\" has a type and no value; a row is LABEL,TYPE,VALUE",
                                       fields[0]);
        taken = 3;
    } else {
        status = add_name(parser, fields[0]);
    }
    return status ? status : taken;
}

/* Such as "label" or "Counter type". */
static bool is_column_name(const char *text) {
    static const char *const words[] = {"label", "name",   "counter", "counters", "event", "events", "type",
                                        "spec",  "config", "value",   "code",     "id",    "sep="};
    for (size_t length; *text; text += length + strspn(text + length, " _-")) {
        bool is_known = false;
        length = strcspn(text, " _-");
        for (size_t i = 0; i < TT_COUNT(words); i++)
            is_known |= strlen(words[i]) == length && strncasecmp(text, words[i], length) == 0;
        if (!is_known)
            return false;
    }
    return true;
}

/* A spreadsheet's row of column names, or its "sep=;" line. */
static bool is_heading(const struct tt_pmu_fields *fields) {
    for (size_t i = 0; i < fields->texts.count; i++)
        if (!is_column_name(fields->texts.items[i]))
            return false;
    return true;
}

/* A row of κProf's with other columns fails on a name that was never meant as one. */
static int explain_columns(char **fields, size_t count, int status) {
    for (size_t i = 0; i < count && status == -EINVAL; i++)
        if (strncasecmp(fields[i], "PERF_TYPE_", 10) == 0 && (i % 3 != 1 || count > 3))
            return tt_error(EINVAL, "%s; a row with a type has just LABEL,TYPE,VALUE, in that order",
                            TimeTrace_errorMessage());
    return status;
}

static int add_line(struct parser *parser, const struct tt_pmu_fields *fields, bool splits_at_spaces) {
    char **texts = fields->texts.items;
    size_t count = fields->texts.count;
    int line;
    /* A spreadsheet quotes a whole row that it took for one cell, and people put spaces between names. */
    if (count == 1 && !splits_at_spaces && *texts[0] != '@' && strpbrk(texts[0], " ,;"))
        return parse_text(parser, texts[0], true, &line);
    for (size_t at = 0; at < count;) {
        int taken = add_entry(parser, texts + at, count - at);
        if (taken < 0)
            return explain_columns(texts, count, taken);
        at += taken;
    }
    return 0;
}

static int parse_text(struct parser *parser, const char *text, bool splits_at_spaces, int *line) {
    struct tt_pmu_scanner scanner = {.at = text, .splits_at_spaces = splits_at_spaces};
    struct tt_pmu_fields fields = {0};
    int status, names_before = parser->names;
    while ((status = tt_pmu_fields_scan(&scanner, &fields)) > 0) {
        if (parser->path && parser->names == names_before && is_heading(&fields))
            continue;
        if ((status = add_line(parser, &fields, splits_at_spaces)) != 0)
            break;
    }
    *line = fields.line;
    tt_pmu_fields_free(&fields);
    return status;
}

/* Parses a list or a file, and puts `origin`, and a file's line, before any message. */
static int parse_bytes(struct parser *parser, const char *bytes, size_t size, const char *origin) {
    int status, line = 0, names_before = parser->names;
    char *text = NULL;
    if (size > TT_PMU_MAX_LIST_SIZE)
        status = tt_error(E2BIG, "a list of counters may have at most %d bytes", TT_PMU_MAX_LIST_SIZE);
    else if (!(text = tt_pmu_fields_decode(bytes, size)))
        status = -EINVAL;
    else
        status = parse_text(parser, text, false, &line);
    free(text);
    if (status == 0 && parser->names == names_before) {
        status = tt_error(EINVAL, "the list names no counters");
        line = 0;
    }
    if (status == 0 || !origin || parser->is_located)
        return status;
    parser->is_located = true;
    if (parser->path && line)
        return tt_error(-status, "%s:%d: %s", origin, line, TimeTrace_errorMessage());
    return tt_error(-status, "%s: %s", origin, TimeTrace_errorMessage());
}

/* Reads one byte past the limit, to tell a file that is too long. Returns the size or -errno. */
static ssize_t read_file(const char *path, char *bytes) {
    int fd = open(path, O_RDONLY | O_CLOEXEC);
    if (fd < 0)
        return -errno;
    ssize_t size = 0, got;
    while ((got = read(fd, bytes + size, TT_PMU_MAX_LIST_SIZE + 1 - size)) > 0 || (got < 0 && errno == EINTR))
        size += got > 0 ? got : 0;
    size = got < 0 ? -errno : size;
    close(fd);
    return size;
}

/* A path in a file starts from that file's folder. */
static int parse_file(struct parser *parser, const char *name) {
    if (parser->depth == TT_PMU_MAX_FILE_DEPTH)
        return tt_error(ELOOP, "files may name each other at most %d deep", TT_PMU_MAX_FILE_DEPTH);
    const char *outer = parser->path, *slash = outer && *name != '/' ? strrchr(outer, '/') : NULL;
    char *path, *bytes = malloc(TT_PMU_MAX_LIST_SIZE + 1);
    if (!bytes ||
        asprintf(&path, "%.*s%s", slash ? (int)(slash + 1 - outer) : 0, slash ? outer : "", name) < 0) {
        free(bytes);
        return tt_error_no_memory();
    }
    ssize_t size = read_file(path, bytes);
    parser->path = path;
    parser->depth++;
    int status = size < 0 ? tt_error((int)-size, "cannot read the counter list \"%s\": %s", path,
                                     tt_error_text((int)-size))
                          : parse_bytes(parser, bytes, size, path);
    parser->depth--;
    parser->path = outer;
    free(path);
    free(bytes);
    return status;
}

int tt_pmu_plan_parse(struct tt_pmu_plan *plan, const struct tt_pmu_machine *machine, const char *list,
                      const char *origin) {
    struct parser parser = {.plan = plan, .machine = machine};
    /* A path that is the whole list may hold any character. */
    if (*list == '@' && access(list + 1, F_OK) == 0)
        return parse_file(&parser, list + 1);
    return parse_bytes(&parser, list, strnlen(list, TT_PMU_MAX_LIST_SIZE + 1), origin);
}

int tt_pmu_plan_parse_bytes(struct tt_pmu_plan *plan, const struct tt_pmu_machine *machine, const char *bytes,
                            size_t size, const char *path) {
    return parse_bytes(&(struct parser){.plan = plan, .machine = machine, .path = path}, bytes, size, path);
}
