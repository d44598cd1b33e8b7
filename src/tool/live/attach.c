/* A pool starts a mapping of its own with the header of a live file. So it is found from the list of mappings
 * alone, with no symbol and no help from the process. */
#include "live/attach.h"

#include <fcntl.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "base/error.h"
#include "base/parse.h"

int tt_attach_parse_pid(const char *text, pid_t *pid) {
    uint64_t number;
    if (!tt_parse_u64(text, &number) || !number || number > INT_MAX)
        return tt_error(EINVAL, "--pid must be the id of one process, such as 1234, not \"%.100s\"", text);
    *pid = (pid_t)number;
    return 0;
}

static struct tt_attachment *create(const char *name) {
    struct tt_attachment *attachment = calloc(1, sizeof *attachment + strlen(name) + 1);
    if (!attachment)
        return NULL;
    attachment->proc.folder = attachment->memory.fd = -1;
    memcpy(attachment->name, name, strlen(name) + 1);
    return attachment;
}

static bool has_pool_at(const struct tt_attachment *attachment, uint64_t address) {
    for (size_t i = 0; i < attachment->pools.count; i++)
        if (attachment->pools.items[i]->address == address)
            return true;
    return false;
}

static int open_region(struct tt_attachment *attachment, const struct tt_region *region,
                       struct tt_foreign_pool **pool) {
    if ((region->kind != TT_REGION_PRIVATE && region->kind != TT_REGION_SHARED) ||
        has_pool_at(attachment, region->start))
        return -ENOENT;
    /* The program's own files are left unopened where its memory can tell. */
    uint64_t magic;
    if (!attachment->proc.refusal &&
        tt_memory_read(&attachment->memory, region->start, &magic, sizeof magic) && magic != TT_MAGIC)
        return -ENOENT;
    int fd = region->kind == TT_REGION_SHARED ? tt_proc_open_file(&attachment->proc, region) : -1;
    return fd >= 0 ? tt_foreign_pool_open_file(pool, fd, attachment->name)
                   : tt_foreign_pool_open_memory(pool, &attachment->memory, region->start, attachment->name);
}

/* A child that was forked without handlers keeps its parent's pool until its own first event. *parent gets
 * the pid in such a pool. */
static int probe_regions(struct tt_attachment *attachment, uint32_t *parent) {
    int status = 0;
    for (size_t i = 0; !status && i < attachment->memory.regions.count; i++) {
        const struct tt_region *region = &attachment->memory.regions.items[i];
        struct tt_foreign_pool *pool;
        if ((status = open_region(attachment, region, &pool))) {
            status = status == -ENOENT ? 0 : status;
        } else if (pool->info.pid == (uint32_t)attachment->proc.own_pid) {
            status = tt_foreign_pools_add(&attachment->pools, pool, region->start);
        } else {
            *parent = pool->info.pid;
            tt_foreign_pool_close(pool);
        }
    }
    return status;
}

static int explain_absence(const struct tt_attachment *attachment, uint32_t parent) {
    const char *name = attachment->name;
    if (parent)
        return tt_error(ENODATA, "%s has recorded nothing since it was forked from process %u", name, parent);
    if (attachment->proc.refusal)
        return tt_proc_explain_refusal(&attachment->proc, attachment->proc.refusal);
    if (tt_memory_is_gone(&attachment->memory))
        return tt_error(ESRCH, "%s exited or called exec just now", name);
    if (tt_memory_holds_library(&attachment->memory))
        return tt_error(ENODATA,
                        "%s holds the library, but has recorded nothing yet; if it is `timetrace run`, give "
                        "the pid of its child",
                        name);
    return tt_error(ENODATA,
                    "%s does not hold the timetrace library; if it is a wrapper such as a shell, give the "
                    "pid of its child",
                    name);
}

static int finish_opening(struct tt_attachment **opened, struct tt_attachment *attachment, int status) {
    if (status)
        tt_attach_close(attachment);
    *opened = status ? NULL : attachment;
    return status;
}

int tt_attach_pid(struct tt_attachment **opened, pid_t pid) {
    char name[32];
    snprintf(name, sizeof name, "process %d", (int)pid);
    struct tt_attachment *attachment = create(name);
    if (!attachment)
        return tt_error_no_memory();
    uint32_t parent = 0;
    int status = tt_proc_open(&attachment->proc, &attachment->memory, pid);
    status = status ? status : tt_proc_list_regions(&attachment->proc, &attachment->memory);
    status = status ? status : probe_regions(attachment, &parent);
    if (!status && !attachment->pools.count)
        status = explain_absence(attachment, parent);
    return finish_opening(opened, attachment, status);
}

int tt_attach_path(struct tt_attachment **opened, const char *path) {
    struct tt_attachment *attachment = create(path);
    if (!attachment)
        return tt_error_no_memory();
    struct tt_foreign_pool *pool = NULL;
    int status, fd = open(path, O_RDONLY | O_CLOEXEC | O_NONBLOCK | O_NOCTTY);
    if (fd < 0)
        status = tt_error(errno, "cannot open %s: %s", path, tt_error_text(errno));
    else if ((status = tt_foreign_pool_open_file(&pool, fd, path)) == -ENOENT)
        status = tt_error(ENODATA, "%s is not the live file of a process", path);
    return finish_opening(opened, attachment,
                          status ? status : tt_foreign_pools_add(&attachment->pools, pool, 0));
}

/* An exec leaves the pid, but takes the mappings. */
static bool has_ended(const struct tt_attachment *attachment) {
    const struct tt_foreign_pool *pool = attachment->pools.items[0];
    const struct tt_region *region = tt_memory_region(&attachment->memory, pool->address);
    return attachment->proc.refusal ? !region || region->start != pool->address
                                    : tt_memory_is_gone(&attachment->memory);
}

int tt_attach_take_all(struct tt_attachment *attachment, struct tt_block_sink *sink) {
    uint32_t parent;
    if (attachment->proc.pid && attachment->takes && !attachment->has_ended) {
        int status = tt_proc_list_regions(&attachment->proc, &attachment->memory);
        attachment->has_ended = status != -ENOMEM && has_ended(attachment);
        if (status == -ENOMEM || (!attachment->has_ended && (status = probe_regions(attachment, &parent))))
            return status;
    }
    /* Ever more rarely, since the reader keeps them all. */
    bool is_anchor_due = !(attachment->takes & (attachment->takes + 1));
    attachment->takes++;
    int status = 0;
    for (size_t i = 0; !status && i < attachment->pools.count; i++) {
        struct tt_foreign_pool *pool = attachment->pools.items[i];
        tt_foreign_pool_select(pool, sink);
        status = tt_copier_take_all(&pool->drain.copier);
        if (!status && is_anchor_due)
            status = tt_foreign_pool_put_anchor(pool, sink);
        attachment->has_ended |= tt_memory_is_gone(&attachment->memory);
    }
    return status;
}

int tt_attach_poll(struct tt_attachment *attachment, struct tt_block_sink *sink, uint64_t now_ns) {
    int is_behind = 0;
    for (size_t i = 0; i < attachment->pools.count; i++) {
        tt_foreign_pool_select(attachment->pools.items[i], sink);
        int status = tt_drain_poll(&attachment->pools.items[i]->drain, now_ns);
        if (status < 0)
            return status;
        is_behind |= status;
    }
    return is_behind;
}

void tt_attach_close(struct tt_attachment *attachment) {
    if (!attachment)
        return;
    tt_foreign_pools_close(&attachment->pools);
    tt_memory_close(&attachment->memory);
    tt_proc_close(&attachment->proc);
    free(attachment);
}
