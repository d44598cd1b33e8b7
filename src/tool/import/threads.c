#include "import/threads.h"

#include <errno.h>
#include <stdlib.h>

struct description {
    uint64_t tid, pid;
    struct tt_slice host, name, tag;
};

static const char *copy(struct tt_text_threads *threads, struct tt_slice text) {
    return text.start ? tt_trace_string(threads->trace, text.start, tt_slice_length(text)) : "";
}

static struct tt_process *find_process(struct tt_text_threads *threads, const struct description *described) {
    const char *host = copy(threads, described->host);
    char key[sizeof described->pid + 255];
    size_t host_length = host ? strnlen(host, sizeof key - sizeof described->pid) : 0;
    if (!host || !tt_array_reserve(&threads->processes, threads->processes.count + 1))
        return NULL;
    memcpy(mempcpy(key, &described->pid, sizeof described->pid), host, host_length);
    int index = tt_intern_add(&threads->process_keys, key, sizeof described->pid + host_length);
    if (index < 0 || (size_t)index < threads->processes.count)
        return index < 0 ? NULL : threads->processes.items[index];
    struct tt_process *process = tt_trace_add_process(threads->trace);
    if (!process)
        return NULL;
    process->pid = (uint32_t)described->pid;
    process->host = host;
    process->name = threads->process_name;
    return threads->processes.items[threads->processes.count++] = process;
}

static int add_thread(struct tt_text_threads *threads, const struct description *described,
                      struct tt_text_thread *added) {
    if (threads->is_complete)
        return -ESTALE;
    const char *name = copy(threads, described->name), *tag = copy(threads, described->tag);
    struct tt_process *process = name && tag ? find_process(threads, described) : NULL;
    added->thread = process ? tt_trace_add_thread(threads->trace, process) : NULL;
    if (!added->thread)
        return -ENOMEM;
    added->thread->tid = (uint32_t)described->tid;
    added->thread->name = name;
    added->thread->label = *tag ? tag : NULL;
    return 0;
}

int tt_text_threads_add_untagged(struct tt_text_threads *threads) {
    return add_thread(threads, &(struct description){0}, &threads->untagged);
}

/* Returns the thread's index, or -errno. */
static int find_or_add(struct tt_text_threads *threads, struct tt_slice identity,
                       const struct description *described) {
    int index = tt_tag_table_find(&threads->identities, identity);
    if (index >= 0)
        return index;
    struct tt_text_thread added = {0};
    int status = add_thread(threads, described, &added);
    if (status || !tt_array_reserve(&threads->tagged, threads->tagged.count + 1))
        return status ? status : -ENOMEM;
    threads->tagged.items[threads->tagged.count++] = added;
    return tt_intern_add(&threads->identities.all, identity.start, tt_slice_length(identity));
}

int tt_text_threads_find_foreign(struct tt_text_threads *threads, struct tt_slice tag,
                                 struct tt_text_thread **found) {
    int index = tt_tag_table_find(&threads->identities, tag);
    if (index < 0 && (index = find_or_add(threads, tag, &(struct description){.name = tag})) < 0)
        return index;
    *found = &threads->tagged.items[index];
    return 0;
}

/* ": tid 123, pid 120, host NAME, name NAME". A field that a later release adds is passed over. */
static struct description describe(struct tt_slice tag, struct tt_slice fields) {
    struct description described = {.tag = tag};
    for (tt_slice_take(&fields, ":"); tt_slice_skip_blanks(&fields), fields.start < fields.end;) {
        if (tt_slice_take(&fields, "name ")) {
            described.name = fields;
            break;
        }
        const char *comma = memchr(fields.start, ',', tt_slice_length(fields));
        struct tt_slice field = tt_slice_trimmed((struct tt_slice){fields.start, comma ? comma : fields.end});
        fields.start = comma ? comma + 1 : fields.end;
        if (tt_slice_take(&field, "tid "))
            tt_slice_take_u64(&field, &described.tid);
        else if (tt_slice_take(&field, "pid "))
            tt_slice_take_u64(&field, &described.pid);
        else if (tt_slice_take(&field, "host "))
            described.host = field;
    }
    return described;
}

int tt_text_threads_declare(struct tt_text_threads *threads, struct tt_slice tag, struct tt_slice fields) {
    struct description described = describe(tag, fields);
    int thread = find_or_add(threads, (struct tt_slice){tag.start, fields.end}, &described);
    int index = thread < 0 ? thread : tt_intern_add(&threads->tags.all, tag.start, tt_slice_length(tag));
    if (index < 0)
        return index;
    struct tt_declared_tag *declared = tt_array_at(&threads->declared, index);
    if (!declared)
        return -ENOMEM;
    *declared = (struct tt_declared_tag){(uint32_t)thread, threads->header_number};
    threads->has_declared = true;
    return 0;
}

void tt_text_threads_forget_tags(struct tt_text_threads *threads) {
    threads->header_number++;
    threads->has_declared = false;
}

void tt_text_threads_rewind(struct tt_text_threads *threads) {
    tt_text_threads_forget_tags(threads);
    threads->untagged = (struct tt_text_thread){.thread = threads->untagged.thread};
    for (size_t i = 0; i < threads->tagged.count; i++)
        threads->tagged.items[i] = (struct tt_text_thread){.thread = threads->tagged.items[i].thread};
}

void tt_text_threads_free(struct tt_text_threads *threads) {
    tt_intern_free(&threads->identities.all);
    tt_intern_free(&threads->tags.all);
    tt_intern_free(&threads->process_keys);
    free(threads->tagged.items);
    free(threads->declared.items);
    free(threads->processes.items);
}
