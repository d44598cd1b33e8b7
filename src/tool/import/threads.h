/* The threads of a text trace, found by their tags. The first reading of a file adds them to the trace; later
 * readings only look them up. */
#ifndef TT_IMPORT_THREADS_H
#define TT_IMPORT_THREADS_H

#include "import/tag_table.h"
#include "read/source.h"

/* What notes and breaks have said about a thread's next event. */
struct tt_text_thread {
    struct tt_thread *thread;
    tt_time overhead;
    uint64_t breaks_seen;
    uint8_t gap, flags;
    bool has_events;
};

struct tt_declared_tag {
    uint32_t thread;
    uint64_t header_number; /* a tag lasts until the next header */
};

/* Set the first two, and zero the rest. */
struct tt_text_threads {
    struct tt_trace *trace;
    const char *process_name;
    bool is_complete; /* the first reading is over */
    bool has_declared;
    uint64_t header_number;
    struct tt_text_thread untagged;
    struct tt_tag_table identities; /* a foreign tag, or the whole of one of our notes */
    TT_ARRAY(struct tt_text_thread) tagged;
    struct tt_tag_table tags;
    TT_ARRAY(struct tt_declared_tag) declared;
    struct tt_intern process_keys;
    TT_ARRAY(struct tt_process *) processes;
};

/* These return 0, -ENOMEM, or -ESTALE, with no message, for a thread that the first reading did not see. */
int tt_text_threads_add_untagged(struct tt_text_threads *threads);
int tt_text_threads_find_foreign(struct tt_text_threads *threads, struct tt_slice tag,
                                 struct tt_text_thread **found);

/* `fields` is the rest of the note after "[TAG]", and the tag is just before it. */
int tt_text_threads_declare(struct tt_text_threads *threads, struct tt_slice tag, struct tt_slice fields);

/* Returns NULL unless a note has named the tag since the last header. */
static inline struct tt_text_thread *tt_text_threads_find_declared(struct tt_text_threads *threads,
                                                                   struct tt_slice tag) {
    int index = tt_tag_table_find(&threads->tags, tag);
    if (index < 0 || threads->declared.items[index].header_number != threads->header_number)
        return NULL;
    return &threads->tagged.items[threads->declared.items[index].thread];
}

void tt_text_threads_forget_tags(struct tt_text_threads *threads);
void tt_text_threads_rewind(struct tt_text_threads *threads);
void tt_text_threads_free(struct tt_text_threads *threads);

#endif
