#include "import/runs.h"

#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/error.h"
#include "import/blocks.h"
#include "import/folder.h"
#include "import/images.h"
#include "import/import.h"
#include "import/overlaps.h"
#include "import/text.h"
#include "ttrace/source.h"

struct file {
    struct tt_opened_file opened; /* its descriptor is -1 once it has been taken */
    int status;                   /* of opening it */
    char *problem;                /* the message of that failure */
    size_t leader;                /* an earlier file of its run, or itself */
    bool is_exported, is_added;
    /* In place of the descriptor, or NULL. */
    struct tt_core *core;
    struct tt_attachment *attachment;
};

struct batch {
    struct tt_trace *trace;
    struct file *files;
    size_t count;
    struct tt_intern identities; /* of the files on disk */
    struct tt_map first_files;   /* process id -> the first file that has it + 1 */
    struct tt_overlaps overlaps;
};

static size_t leader_of(struct batch *batch, size_t place) {
    struct file *files = batch->files;
    while (files[place].leader != place)
        place = files[place].leader = files[files[place].leader].leader;
    return place;
}

static int join_run(struct batch *batch, size_t place, uint64_t process) {
    size_t other = tt_map_get(&batch->first_files, process);
    if (!other)
        return tt_map_set(&batch->first_files, process, place + 1);
    size_t a = leader_of(batch, place), b = leader_of(batch, other - 1);
    batch->files[a > b ? a : b].leader = a > b ? b : a;
    return 0;
}

/* Returns 1 if the very same file was named before, 0 if not, or -ENOMEM. */
static int is_named_again(struct batch *batch, int fd) {
    struct stat file;
    if (fstat(fd, &file))
        return 0;
    const uint64_t identity[] = {file.st_dev, file.st_ino};
    size_t known = batch->identities.keys.count;
    int number = tt_intern_add(&batch->identities, identity, sizeof identity);
    return number < 0 ? number : (size_t)number < known;
}

static int find_run(struct batch *batch, size_t place) {
    struct file *file = &batch->files[place];
    int status = is_named_again(batch, file->opened.fd);
    if (status > 0) {
        file->is_added = true;
        return 0;
    }
    tt_process_ids ids = {0};
    status = status ? status : tt_import_list_processes(file->opened.fd, &ids);
    for (size_t i = 0; i < ids.count; i++)
        file->is_exported |= !tt_process_id_is_unique(ids.items[i]);
    for (size_t i = 0; !status && !file->is_exported && i < ids.count; i++)
        status = join_run(batch, place, ids.items[i]);
    free(ids.items);
    return status;
}

static int take_descriptor(struct file *file) {
    int fd = file->opened.fd;
    file->opened.fd = -1;
    return fd;
}

static int open_path(struct tt_trace *trace, struct file *file, const char *path) {
    int status = tt_import_open_path(trace, path, &file->opened);
    if (status || file->opened.content != TT_CONTENT_CORE)
        return status;
    if (!(file->core = malloc(sizeof *file->core)))
        return tt_error_no_memory();
    status = tt_core_open(file->core, take_descriptor(file), file->opened.name);
    return status ? status : tt_import_check_core(file->core, file->opened.name);
}

static int open_process(struct file *file, const char *text) {
    pid_t pid;
    int status = tt_attach_parse_pid(text, &pid);
    status = status ? status : tt_attach_pid(&file->attachment, pid);
    file->opened.name = status ? NULL : file->attachment->name;
    return status;
}

/* NULL for a .ttrace file or text. */
static const tt_foreign_pools *pools_of(const struct file *file) {
    return file->core ? &file->core->pools : file->attachment ? &file->attachment->pools : NULL;
}

/* A failure waits for the file's turn, so that the first bad file is the one reported. */
static int place_file(struct batch *batch, size_t place) {
    struct file *file = &batch->files[place];
    if (file->status)
        return (file->problem = strdup(TimeTrace_errorMessage())) ? 0 : tt_error_no_memory();
    const tt_foreign_pools *pools = pools_of(file);
    if (!pools)
        return file->opened.content == TT_CONTENT_BLOCKS && batch->count > 1 ? find_run(batch, place) : 0;
    int status = 0;
    for (size_t i = 0; !status && i < pools->count; i++)
        status = join_run(batch, place, pools->items[i]->id);
    return status;
}

static int add_to_index(struct tt_index *index, struct file *file) {
    file->is_added = true;
    return file->core         ? tt_import_add_core(index, file->core, file->opened.name)
           : file->attachment ? tt_import_add_attachment(index, file->attachment)
                              : tt_import_add_to_index(index, take_descriptor(file), file->opened.name);
}

static int add_run(struct batch *batch, size_t leader) {
    struct tt_index *index = tt_ttrace_add_index(batch->trace);
    int status = index ? 0 : -ENOMEM;
    for (size_t i = leader; !status && i < batch->count; i++)
        if (leader_of(batch, i) == leader)
            status = add_to_index(index, &batch->files[i]);
    status = status ? status : tt_index_update(index);
    const struct file *first = &batch->files[leader];
    return status ? status : tt_overlaps_add(&batch->overlaps, index, first->opened.name, first->is_exported);
}

static int add_file(struct batch *batch, size_t place) {
    struct file *file = &batch->files[place];
    if (file->status)
        return tt_error(-file->status, "%s", file->problem);
    if (file->is_added)
        return 0;
    return pools_of(file) || file->opened.content == TT_CONTENT_BLOCKS
               ? add_run(batch, place)
               : tt_import_add_text(batch->trace, take_descriptor(file), file->opened.name);
}

static size_t length_of_common_folder(size_t count, char *const *paths) {
    size_t length = count ? strlen(paths[0]) : 0;
    for (size_t i = 0; i < count; i++)
        while (length && (paths[0][length - 1] != '/' || strncmp(paths[0], paths[i], length) != 0))
            length--;
    return length;
}

/* Threads that have no id are told apart by their files. */
static int label_by_file(struct tt_trace *trace, size_t first_thread, const char *file) {
    for (size_t i = first_thread; i < trace->threads.count; i++) {
        struct tt_thread *thread = trace->threads.items[i];
        if (thread->tid || thread->label)
            continue;
        char label[256];
        snprintf(label, sizeof label, "%s%s%s", file, *thread->name ? "/" : "", thread->name);
        if (!(thread->label = tt_trace_string(trace, label, strlen(label))))
            return -ENOMEM;
    }
    return 0;
}

/* One process that recorded nothing should not stop the merge of the rest. */
static int add_files(struct batch *batch, const tt_paths *files) {
    char *const *paths = files->items;
    struct tt_trace *trace = batch->trace;
    size_t empty = 0, folder = length_of_common_folder(files->count, paths);
    int status = 0;
    for (size_t i = 0; i < batch->count && !status; i++) {
        size_t first_thread = trace->threads.count;
        status = add_file(batch, i);
        if (!status && batch->count > 1 && i < files->count)
            status =
                label_by_file(trace, first_thread, strcmp(paths[i], "-") == 0 ? "stdin" : paths[i] + folder);
        if (status == -ENODATA && ++empty < batch->count)
            status = tt_trace_note(trace, TT_NOTE_INFO, "%s", TimeTrace_errorMessage());
    }
    return status ? status : tt_overlaps_note(&batch->overlaps, trace);
}

static void close_file(struct file *file) {
    if (file->opened.fd >= 0)
        close(file->opened.fd);
    if (file->core)
        tt_core_close(file->core);
    free(file->core);
    tt_attach_close(file->attachment);
    free(file->problem);
}

static int add_batch(struct tt_trace *trace, const tt_paths *paths, const struct tt_inputs *inputs) {
    size_t count = paths->count + inputs->pid_count;
    struct batch batch = {.trace = trace, .files = calloc(count, sizeof *batch.files), .count = count};
    if (!batch.files)
        return tt_error_no_memory();
    int status = 0;
    for (size_t i = 0; i < count; i++) {
        struct file *file = &batch.files[i];
        *file = (struct file){.opened.fd = -1, .leader = i};
        if (status)
            continue;
        file->status = i < paths->count ? open_path(trace, file, paths->items[i])
                                        : open_process(file, inputs->pids[i - paths->count]);
        status = place_file(&batch, i);
    }
    status = status ? status : add_files(&batch, paths);
    for (size_t i = 0; i < count; i++)
        close_file(&batch.files[i]);
    free(batch.files);
    tt_intern_free(&batch.identities);
    tt_map_free(&batch.first_files);
    free(batch.overlaps.threads.items);
    return status;
}

int tt_import_add_inputs(struct tt_trace *trace, const struct tt_inputs *inputs) {
    tt_paths paths = {0};
    int status = 0;
    for (size_t i = 0; !status && i < inputs->path_count; i++)
        status = tt_paths_add(&paths, inputs->paths[i], trace);
    status = status ? status : add_batch(trace, &paths, inputs);
    tt_paths_free(&paths);
    return status;
}
