#include "import/scanner.h"

struct note {
    struct tt_slice tag;           /* NULL if it has none */
    struct tt_slice rest;          /* after the keyword and the tag */
    struct tt_slice text;          /* after the colon */
    struct tt_text_thread *thread; /* NULL if the tag is unknown */
};

static int read_thread(struct tt_scanner *scanner, struct note *note) {
    return note->tag.start ? tt_text_threads_declare(&scanner->threads, note->tag, note->rest) : 0;
}

static int read_gap(struct tt_scanner *scanner, struct note *note) {
    (void)scanner;
    /* A reason from a later release is still a gap. */
    enum tt_gap gap = TT_GAP_DROPPED;
    for (enum tt_gap known = TT_GAP_NONE + 1; known <= TT_GAP_NEW_TRACE; known++)
        if (tt_slice_take(&note->text, tt_gap_text(known)))
            gap = known;
    note->thread->gap = gap;
    note->thread->flags = 0;
    return 0;
}

static int read_overhead(struct tt_scanner *scanner, struct note *note) {
    (void)scanner;
    tt_time overhead;
    if (tt_dialect_take_time(&note->text, TT_TIME_PER_NS, &overhead) && overhead >= 0 &&
        tt_slice_take(&note->text, " ns in the recorder"))
        note->thread->overhead = overhead;
    return 0;
}

static int read_kept(struct tt_scanner *scanner, struct note *note) {
    (void)scanner;
    note->thread->flags = TT_EVENT_KEPT;
    return 0;
}

static int read_recent(struct tt_scanner *scanner, struct note *note) {
    (void)scanner;
    note->thread->flags = 0;
    return 0;
}

static int read_lost(struct tt_scanner *scanner, struct note *note) {
    if (scanner->threads.is_complete || ++scanner->losses > TT_SCANNER_MOST_LOSSES)
        return 0;
    return tt_trace_note(scanner->threads.trace, TT_NOTE_LOSS, "%.*s", (int)tt_slice_length(note->text),
                         note->text.start);
}

static int read_counters(struct tt_scanner *scanner, struct note *note) {
    (void)note;
    scanner->has_counters = true;
    return 0;
}

static const struct keyword {
    const char *word;
    int (*read)(struct tt_scanner *scanner, struct note *note);
    bool declares; /* its tag is new, and it needs no colon */
} keywords[] = {
    {"thread", read_thread, true},      {"gap", read_gap, false},       {"overhead", read_overhead, false},
    {"kept", read_kept, false},         {"recent", read_recent, false}, {"lost", read_lost, false},
    {"counters", read_counters, false},
};

static int read_after_keyword(struct tt_scanner *scanner, const struct keyword *keyword,
                              struct tt_slice text) {
    struct note note = {.thread = &scanner->threads.untagged};
    if (tt_slice_take(&text, " [")) {
        note.tag = (struct tt_slice){text.start, memchr(text.start, ']', tt_slice_length(text))};
        if (!note.tag.end)
            return 0;
        text.start = note.tag.end + 1;
        note.thread = tt_text_threads_find_declared(&scanner->threads, note.tag);
    }
    note.rest = note.text = text;
    bool has_colon = tt_slice_take(&note.text, ":");
    tt_slice_skip_blanks(&note.text);
    if (!keyword->declares && !(has_colon && note.thread))
        return 0;
    int status = keyword->read(scanner, &note);
    return status ? status : 1;
}

int tt_scanner_read_note(struct tt_scanner *scanner, struct tt_slice text) {
    /* A logger may have put a prefix on the notes too. */
    const char *mark = tt_slice_find(text, "# ");
    if (!mark || (mark > text.start && tt_is_alphanumeric(mark[-1])))
        return 0;
    text.start = mark + 2;
    for (size_t i = 0; i < TT_COUNT(keywords); i++)
        if (tt_slice_take(&text, keywords[i].word))
            return read_after_keyword(scanner, &keywords[i], text);
    return 0;
}
