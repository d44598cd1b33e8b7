#include "sample/spaces.h"

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "clock/clock.h"

static struct tt_space *find(const struct tt_spaces *spaces, uint32_t pid) {
    size_t known = tt_map_get(&spaces->places, pid);
    return known ? &spaces->all.items[known - 1] : NULL;
}

static void forget(struct tt_spaces *spaces, uint32_t pid) {
    struct tt_space *space = find(spaces, pid);
    if (!space)
        return;
    free(space->ranges.items);
    tt_map_remove(&spaces->places, pid);
    *space = spaces->all.items[--spaces->all.count];
    if (space->pid != pid)
        tt_map_set(&spaces->places, space->pid, space - spaces->all.items + 1);
}

static struct tt_space *start_anew(struct tt_spaces *spaces, uint32_t pid, uint32_t threads) {
    forget(spaces, pid);
    if (!tt_array_reserve(&spaces->all, spaces->all.count + 1) ||
        tt_map_set(&spaces->places, pid, spaces->all.count + 1))
        return NULL;
    spaces->all.items[spaces->all.count] = (struct tt_space){.pid = pid, .threads = threads};
    return &spaces->all.items[spaces->all.count++];
}

/* The place of the first range that ends after the address. */
static size_t place_of(const struct tt_space *space, uint64_t address) {
    size_t low = 0;
    for (size_t high = space->ranges.count; low < high;) {
        size_t middle = (low + high) / 2;
        if (space->ranges.items[middle].end <= address)
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}

const struct tt_code_range *tt_space_range_at(const struct tt_space *space, uint64_t address) {
    size_t place = place_of(space, address);
    return place < space->ranges.count && space->ranges.items[place].start <= address
               ? &space->ranges.items[place]
               : NULL;
}

/* What it covers of older ranges goes, and their ends stay. */
static bool add_range(struct tt_space *space, struct tt_code_range range) {
    if (!range.file || !tt_array_reserve(&space->ranges, space->ranges.count + 2))
        return false;
    struct tt_code_range *ranges = space->ranges.items, pieces[3];
    size_t first = place_of(space, range.start), end = first, count = 0;
    while (end < space->ranges.count && ranges[end].start < range.end)
        end++;
    if (first < end && ranges[first].start < range.start) {
        pieces[count] = ranges[first];
        pieces[count++].end = range.start;
    }
    pieces[count++] = range;
    if (first < end && ranges[end - 1].end > range.end) {
        pieces[count] = ranges[end - 1];
        pieces[count].offset += range.end - pieces[count].start;
        pieces[count++].start = range.end;
    }
    memmove(ranges + first + count, ranges + end, (space->ranges.count - end) * sizeof *ranges);
    memcpy(ranges + first, pieces, count * sizeof *ranges);
    space->ranges.count += count - (end - first);
    return true;
}

static void follow_mapping(struct tt_spaces *spaces, const struct tt_perf_mapping *mapping) {
    struct tt_space *space = find(spaces, mapping->pid);
    struct tt_file_identity identity = {0};
    if (!space)
        return;
    if (mapping->header.misc & TT_PERF_MISC_BUILD_ID)
        memcpy(&identity, mapping->identity, sizeof mapping->identity);
    else
        memcpy(&identity.inode, mapping->identity + 8, sizeof identity.inode);
    uint64_t age_ns = tt_clock_machine_ns() - tt_perf_record_time(&mapping->header);
    struct tt_code_file *file =
        tt_code_file_find(&spaces->files, mapping->path, &identity, (int64_t)(tt_clock_wall_ns() - age_ns));
    if (!add_range(space, (struct tt_code_range){mapping->start, mapping->start + mapping->size,
                                                 mapping->offset, file}))
        forget(spaces, mapping->pid);
}

static void follow_fork(struct tt_spaces *spaces, const struct tt_perf_task *task) {
    if (task->pid == task->parent_pid) {
        struct tt_space *space = find(spaces, task->pid);
        if (space && space->threads)
            space->threads++;
        return;
    }
    struct tt_space *child = start_anew(spaces, task->pid, 1);
    const struct tt_space *parent = find(spaces, task->parent_pid);
    bool is_copied = child && parent;
    for (size_t i = 0; is_copied && i < parent->ranges.count; i++)
        is_copied = add_range(child, parent->ranges.items[i]);
    if (!is_copied)
        forget(spaces, task->pid);
}

static void follow_exit(struct tt_spaces *spaces, const struct tt_perf_task *task) {
    struct tt_space *space = find(spaces, task->pid);
    if (space && (space->threads ? --space->threads == 0 : task->tid == task->pid))
        forget(spaces, task->pid);
}

static void forget_all(struct tt_spaces *spaces) {
    while (spaces->all.count)
        forget(spaces, spaces->all.items[spaces->all.count - 1].pid);
}

void tt_spaces_follow(struct tt_spaces *spaces, const struct perf_event_header *record) {
    if (record->type == PERF_RECORD_MMAP2)
        follow_mapping(spaces, (const struct tt_perf_mapping *)record);
    else if (record->type == PERF_RECORD_COMM && record->misc & PERF_RECORD_MISC_COMM_EXEC)
        start_anew(spaces, ((const struct tt_perf_name *)record)->pid, 1);
    else if (record->type == PERF_RECORD_FORK)
        follow_fork(spaces, (const struct tt_perf_task *)record);
    else if (record->type == PERF_RECORD_EXIT)
        follow_exit(spaces, (const struct tt_perf_task *)record);
    else if (record->type == TT_PERF_RECORD_DOUBT)
        forget_all(spaces);
}

static void read_maps(struct tt_spaces *spaces, struct tt_space *space, uint32_t tid) {
    char path[32], *line = NULL;
    snprintf(path, sizeof path, "/proc/%u/maps", tid);
    FILE *maps = fopen(path, "re");
    if (!maps)
        return;
    for (size_t size = 0; getline(&line, &size, maps) > 0;) {
        struct tt_code_range range;
        struct tt_file_identity identity = {0};
        char access[5];
        int path_at = 0;
        line[strcspn(line, "\n")] = 0;
        // NOLINTNEXTLINE(cert-err34-c): the kernel wrote these numbers
        if (sscanf(line, "%" SCNx64 "-%" SCNx64 " %4s %" SCNx64 " %*s %" SCNu64 " %n", &range.start,
                   &range.end, access, &range.offset, &identity.inode, &path_at) < 5 ||
            access[2] != 'x')
            continue;
        range.file =
            tt_code_file_find(&spaces->files, line + path_at, &identity, (int64_t)tt_clock_wall_ns());
        add_range(space, range);
    }
    free(line);
    fclose(maps);
}

const struct tt_space *tt_space_of(struct tt_spaces *spaces, uint32_t pid, uint32_t tid) {
    struct tt_space *space = find(spaces, pid);
    if (!space && (space = start_anew(spaces, pid, 0)))
        read_maps(spaces, space, tid);
    return space;
}

void tt_spaces_free(struct tt_spaces *spaces) {
    forget_all(spaces);
    free(spaces->all.items);
    tt_map_free(&spaces->places);
    tt_code_files_free(&spaces->files);
}
