/* CPU lists, as the kernel and taskset write them. */
#include <stdio.h>
#include <string.h>

#include "base/error.h"
#include "cpu/set.h"

enum { QUOTED_LENGTH = 60 };

/* Of the CPUs from `first` to `last`, the first `used` of every `group`. */
struct range {
    int first, last, used, group;
};

static void skip_space(const char **at) {
    *at += strspn(*at, " \t\r\n");
}

static bool take(const char **at, char sign) {
    if (**at != sign)
        return false;
    ++*at;
    skip_space(at);
    return true;
}

/* A number that is too large is kept just too large. */
static bool take_number(const char **at, int *number) {
    const char *start = *at;
    for (*number = 0; **at >= '0' && **at <= '9'; ++*at)
        if (*number < TIMETRACE_MAX_CPUS)
            *number = *number * 10 + (**at - '0');
    bool found = *at != start;
    skip_space(at);
    return found;
}

static bool take_range(const char **at, struct range *range) {
    *range = (struct range){.used = 1, .group = 1};
    if (!take_number(at, &range->first))
        return false;
    range->last = range->first;
    if (!take(at, '-'))
        return true;
    if (!take_number(at, &range->last))
        return false;
    if (!take(at, ':'))
        return true;
    if (!take_number(at, &range->group))
        return false;
    if (!take(at, '/'))
        return true;
    range->used = range->group;
    return take_number(at, &range->group);
}

static const char *scan_item(TimeTraceCpuSet *set, const char **at) {
    struct range range;
    if (!strncmp(*at, "0x", 2) || !strncmp(*at, "0X", 2))
        return "is a mask, not a list such as 0-3,8";
    if (!take_range(at, &range) || (**at && !take(at, ',')))
        return "is not a number or a range; write a list such as 0-3,8";
    if (!tt_cpu_is_number(range.first) || !tt_cpu_is_number(range.last))
        return "goes past CPU 8191, the highest that Linux supports";
    if (range.first > range.last)
        return "runs backwards; put the lower number first";
    if (!range.used || range.used > range.group)
        return "has an impossible step; write one such as 0-15:2";
    for (int cpu = range.first; cpu <= range.last; cpu++)
        if ((cpu - range.first) % range.group < range.used)
            *tt_cpu_word(set, cpu) |= tt_cpu_bit(cpu);
    return NULL;
}

const char *tt_cpu_list_scan(TimeTraceCpuSet *set, const char *list, const char **item) {
    static const char byte_order_mark[] = "\xef\xbb\xbf";
    TimeTraceCpuSet found = {0};
    const char *at = strncmp(list, byte_order_mark, 3) ? list : list + 3;
    for (skip_space(&at); *at;) {
        *item = at;
        const char *problem = scan_item(&found, &at);
        if (problem)
            return problem;
    }
    *set = found;
    return NULL;
}

int TimeTraceCpuSet_parse(TimeTraceCpuSet *set, const char *list) {
    if (!list)
        return tt_error(EINVAL, "the CPU list is NULL");
    if (strnlen(list, TT_CPU_LIST_ROOM * 2 + 1) > TT_CPU_LIST_ROOM * 2ul)
        return tt_error(EINVAL, "the CPU list is longer than %d bytes", TT_CPU_LIST_ROOM * 2);
    const char *item, *problem = tt_cpu_list_scan(set, list, &item);
    if (!problem)
        return 0;
    size_t length = strcspn(item, ",");
    return tt_error(EINVAL, "bad CPU list \"%.*s%s\": \"%.*s\" %s", QUOTED_LENGTH, list,
                    strlen(list) > QUOTED_LENGTH ? "..." : "",
                    length > QUOTED_LENGTH ? QUOTED_LENGTH : (int)length, item, problem);
}

size_t TimeTraceCpuSet_format(const TimeTraceCpuSet *set, char *text, size_t size) {
    size_t length = 0;
    if (size)
        text[0] = '\0';
    TT_EACH_CPU(cpu, set) {
        int first = cpu;
        while (TimeTraceCpuSet_has(set, cpu + 1))
            cpu++;
        char *to = length < size ? text + length : NULL;
        size_t room = to ? size - length : 0;
        const char *comma = length ? "," : "";
        length += first == cpu ? snprintf(to, room, "%s%d", comma, cpu)
                               : snprintf(to, room, "%s%d-%d", comma, first, cpu);
    }
    return length;
}

struct tt_cpu_brief tt_cpu_set_brief(const TimeTraceCpuSet *set) {
    struct tt_cpu_brief brief;
    size_t room = sizeof brief.text - sizeof "...";
    size_t length = TimeTraceCpuSet_format(set, brief.text, room);
    if (!length)
        memcpy(brief.text, "none", sizeof "none");
    else if (length >= room)
        memcpy(strrchr(brief.text, ',') + 1, "...", sizeof "...");
    return brief;
}
