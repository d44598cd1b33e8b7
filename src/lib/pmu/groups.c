/* Opens and closes readers. */
#include "pmu/groups.h"

#include <string.h>
#include <sys/mman.h>

#include "base/error.h"
#include "base/pages.h"
#include "pmu/arch.h"
#include "pmu/descriptor.h"
#include "pmu/reader.h"
#include "pmu/refusal.h"
#include "pmu/usage.h"

static bool same_group(const struct tt_pmu_event *a, const struct tt_pmu_event *b) {
    return a->pmu == b->pmu && !((a->flags ^ b->flags) & TT_PMU_SLOTS);
}

static int find_or_add_member(struct tt_pmu_group *group, const struct tt_pmu_event *event) {
    for (int i = 0; i < group->member_count; i++)
        if (tt_pmu_event_equals(&group->members[i].event, event))
            return i;
    group->members[group->member_count] = (struct tt_pmu_member){.event = *event, .fd = -1};
    return group->member_count++;
}

/* Gathers the terms that belong with `first`, and marks them in `placed`. */
static void gather(struct tt_pmu_group *group, const struct tt_pmu_plan *plan, uint32_t pass,
                   const struct tt_pmu_event *first, uint8_t placed[TT_PMU_MAX_COUNTERS]) {
    if (first->flags & TT_PMU_SLOTS) {
        struct tt_pmu_event slots = *first;
        slots.config = TT_PMU_SLOTS_CONFIG;
        find_or_add_member(group, &slots);
    }
    TT_PMU_EACH(i, pass) {
        for (int t = 0; t < plan->counters[i].term_count; t++) {
            const struct tt_pmu_term *term = &plan->counters[i].terms[t];
            if (!same_group(&term->event, first))
                continue;
            group->shares[group->share_count++] =
                (struct tt_pmu_share){i, find_or_add_member(group, &term->event), term->weight};
            group->counters |= 1u << i;
            placed[i] |= 1u << t;
        }
    }
}

static int open_group(struct tt_pmu_group *group, pid_t tid, int kind) {
    int status = group->member_count > TT_PMU_MAX_GROUP ? -ENOSPC : 0;
    for (int i = 0; i < group->member_count && status == 0; i++)
        status = tt_pmu_member_open(&group->members[i], tid, i ? group->members[0].fd : kind);
    if (status == 0)
        status = tt_pmu_member_enable(group->members);
    for (int i = group->member_count; status != 0 && i-- > 0;)
        tt_pmu_member_close(&group->members[i]);
    return status;
}

static void add_group(struct tt_pmu_reader *reader, uint32_t pass, const struct tt_pmu_event *first,
                      uint8_t placed[TT_PMU_MAX_COUNTERS], int kind) {
    struct tt_pmu_group *group = &reader->groups[reader->group_count];
    *group = (struct tt_pmu_group){.members = reader->members + reader->member_count,
                                   .shares = reader->shares + reader->share_count};
    gather(group, reader->plan, pass, first, placed);
    for (int i = 0; i < group->member_count; i++)
        group->members[i].is_inherited = reader->is_inherited;
    int status = open_group(group, reader->tid, kind);
    if (status != 0) {
        reader->valid &= ~group->counters;
        reader->error = -status;
        reader->unopened |= group->counters;
        return;
    }
    reader->group_count++;
    reader->member_count += group->member_count;
    reader->share_count += group->share_count;
    /* A counter of one kind of core is like any other: time on another kind is time that it waited. */
    for (const struct tt_pmu_group *earlier = reader->groups; earlier < group; earlier++)
        reader->hybrid |= earlier->counters & group->counters;
}

static void add_pass(struct tt_pmu_reader *reader, uint32_t pass, int kind) {
    uint8_t placed[TT_PMU_MAX_COUNTERS] = {0};
    TT_PMU_EACH(i, pass) {
        const struct tt_pmu_counter *counter = &reader->plan->counters[i];
        for (int t = 0; t < counter->term_count; t++)
            if (!(placed[i] >> t & 1))
                add_group(reader, pass, &counter->terms[t].event, placed, kind);
    }
}

static void map_group(struct tt_pmu_reader *reader, struct tt_pmu_group *group) {
    struct tt_pmu_member *leader = group->members;
    if (leader->event.type == PERF_TYPE_SOFTWARE && reader->from_usage &&
        tt_pmu_usage_is_switches(reader->plan, reader->from_usage)) {
        tt_pmu_member_map(leader);
        reader->switch_page = leader->page;
        reader->switch_lock = 1; /* the kernel's is even when we can see it */
    }
    if (!TT_PMU_HAS_USER_READS || !tt_pmu_suits_user_reads(&leader->event))
        return;
    group->is_mapped = true;
    for (int i = 0; i < group->member_count; i++) {
        tt_pmu_member_map(&group->members[i]);
        group->is_mapped &= group->members[i].page != NULL;
    }
}

static void list_direct(struct tt_pmu_reader *reader) {
    const struct tt_pmu_group *group = reader->groups;
    if (reader->group_count != 1 || !group->is_mapped || reader->has_times || reader->hybrid ||
        group->counters != reader->valid || group->share_count != __builtin_popcount(reader->valid))
        return;
    for (int i = 0; i < group->share_count; i++)
        if (group->shares[i].weight != 1)
            return;
    for (int i = 0; i < group->share_count; i++)
        reader->direct[i] =
            (struct tt_pmu_direct){group->members[group->shares[i].member].page, group->shares[i].counter};
    if (group->share_count == reader->plan->count)
        reader->direct_count = group->share_count;
}

static struct tt_pmu_reader *create(const struct tt_pmu_plan *plan, uint32_t mask, pid_t tid) {
    struct tt_pmu_reader *reader = tt_map_pages(sizeof *reader);
    if (!reader)
        return NULL;
    reader->direct[0].page = &tt_pmu_idle_page;
    reader->plan = plan;
    reader->valid = mask;
    reader->tid = tid;
    return reader;
}

static struct tt_pmu_reader *open_reader(const struct tt_pmu_plan *plan, uint32_t mask, pid_t tid,
                                         bool is_inherited) {
    int saved_errno = errno, passes = 0;
    struct tt_pmu_reader *reader = create(plan, mask & plan->countable, tid);
    if (!reader) {
        errno = saved_errno;
        tt_error_describe("out of memory");
        return NULL;
    }
    reader->is_inherited = is_inherited;
    TT_PMU_EACH(i, reader->valid)
        reader->from_usage |= (uint32_t)plan->counters[i].from_usage << i;
    for (int i = 0; i < plan->pass_count; i++) {
        int first_group = reader->group_count;
        add_pass(reader, plan->passes[i] & reader->valid & ~reader->from_usage, TT_PMU_NEW_GROUP);
        bool takes_counters = false;
        for (int g = first_group; g < reader->group_count; g++)
            takes_counters |= reader->groups[g].members->event.flags & TT_PMU_CORE;
        passes += takes_counters;
    }
    reader->has_times = passes > 1;
    for (int i = 0; i < reader->group_count && !tid && !is_inherited; i++)
        map_group(reader, &reader->groups[i]);
    list_direct(reader);
    /* The first read takes its page faults now. */
    uint64_t counts[TT_PMU_MAX_COUNTERS];
    struct tt_pmu_times times[TT_PMU_MAX_COUNTERS];
    tt_pmu_read(reader, counts, times);
    errno = saved_errno;
    return reader;
}

struct tt_pmu_reader *tt_pmu_reader_open(const struct tt_pmu_plan *plan, uint32_t mask, pid_t tid) {
    return open_reader(plan, mask, tid, false);
}

struct tt_pmu_reader *tt_pmu_reader_open_inherited(const struct tt_pmu_plan *plan, uint32_t mask, pid_t tid) {
    return open_reader(plan, mask, tid, true);
}

int tt_pmu_try(const struct tt_pmu_plan *plan, uint32_t mask) {
    struct tt_pmu_reader *reader = create(plan, mask, 0);
    if (!reader)
        return -ENOMEM;
    /* Opening ignores counters that others hold, such as the NMI watchdog's. A pinned group goes before all
     * that can be multiplexed, and reads as empty if it still does not fit. */
    add_pass(reader, mask, TT_PMU_NEW_PINNED_GROUP);
    int status = -reader->error;
    for (int i = 0; i < reader->group_count && status == 0; i++) {
        struct tt_pmu_group_values values;
        long size = tt_pmu_group_read(&reader->groups[i], &values);
        status = size > 0 ? 0 : size == 0 ? -EBUSY : (int)size;
    }
    tt_pmu_reader_close(reader);
    return status;
}

void tt_pmu_reader_problem(const struct tt_pmu_reader *reader, int index, char problem[TT_PMU_PROBLEM_SIZE]) {
    int saved_errno = errno;
    tt_pmu_refusal_describe(problem, &reader->plan->counters[index].terms[0].event,
                            reader->unopened >> index & 1 ? reader->error : EBADF, true);
    errno = saved_errno;
}

int tt_pmu_reader_status(const struct tt_pmu_reader *reader) {
    if (!reader->unopened)
        return 0;
    char problem[TT_PMU_PROBLEM_SIZE];
    int first = __builtin_ctz(reader->unopened);
    tt_pmu_reader_problem(reader, first, problem);
    return tt_error(reader->error, "cannot count \"%s\": %s", reader->plan->counters[first].label, problem);
}

void tt_pmu_reader_close(struct tt_pmu_reader *reader) {
    int saved_errno = errno;
    for (int i = 0; reader && i < reader->member_count; i++)
        tt_pmu_member_unmap(&reader->members[i]);
    tt_pmu_reader_forget(reader);
    errno = saved_errno;
}

/* A child does not inherit the mapped pages, and something else may be at their addresses by now. */
void tt_pmu_reader_forget(struct tt_pmu_reader *reader) {
    int saved_errno = errno;
    for (struct tt_pmu_reader *next; reader; reader = next) {
        next = reader->next_thread;
        for (int i = reader->member_count; i-- > 0;)
            tt_pmu_member_close(&reader->members[i]);
        munmap(reader, sizeof *reader);
    }
    errno = saved_errno;
}
