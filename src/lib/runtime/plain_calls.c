/* The calls of plain.h that take text. Another language's strings move, so none can be told by its address.
 */
#include <errno.h>
#include <string.h>

#include "format/message.h"
#include "record/arena.h"
#include "runtime/call.h"
#include "runtime/quick.h"

enum { MOST_NAMES = 4096, NAME_SLOTS = 2 * MOST_NAMES };

void TimeTracePlain_record(const char *text) {
    static struct TimeTraceDetail_typedSite site = TT_OWN_SITE(TIMETRACE_POINT_, TIMETRACE_CHARS_);
    uint32_t words[2];
    tt_put_wide(words, (uintptr_t)text);
    if (TIMETRACE_IS_ON_())
        tt_quick_record(&site, "%s", words);
}

void TimeTracePlain_begin(const char *text) {
    static struct TimeTraceDetail_typedSite site = TT_OWN_SITE(TIMETRACE_BEGIN_, TIMETRACE_CHARS_);
    uint32_t words[2];
    tt_put_wide(words, (uintptr_t)text);
    if (TIMETRACE_IS_ON_())
        tt_quick_record(&site, "%s", words);
}

void TimeTracePlain_beginRequest(uint64_t id, const char *text) {
    static struct TimeTraceDetail_typedSite site = TT_OWN_SITE(TIMETRACE_REQUEST_, TIMETRACE_CHARS_);
    uint32_t words[2];
    tt_put_wide(words, (uintptr_t)text);
    if (TIMETRACE_IS_ON_())
        TimeTraceDetail_beginRequest_v2(&site, "%s", words, id);
}

static const char *copy_name(const char *name, size_t length) {
    static uint32_t copies;
    if (__atomic_load_n(&copies, __ATOMIC_RELAXED) >= MOST_NAMES)
        return NULL;
    int saved_errno = errno;
    char *copy = tt_arena_take(length + 1);
    errno = saved_errno;
    if (!copy)
        return NULL;
    __atomic_fetch_add(&copies, 1, __ATOMIC_RELAXED);
    return memcpy(copy, name, length);
}

/* Returns the one lasting copy of a name, or NULL if there are too many. */
static const char *lasting_name(const char *name) {
    static const char *slots[NAME_SLOTS];
    size_t length = 0;
    uint32_t hash = 0;
    for (; length < TT_MAX_STRING && name[length]; length++)
        hash = (hash ^ (unsigned char)name[length]) * UINT32_C(0x9e3779b1);
    const char *copy = NULL;
    for (uint32_t probe = 0; probe < NAME_SLOTS; probe++) {
        const char **slot = &slots[((hash >> 16) + probe) % NAME_SLOTS];
        const char *found = __atomic_load_n(slot, __ATOMIC_ACQUIRE);
        if (!found && !copy && !(copy = copy_name(name, length)))
            return NULL;
        if (!found &&
            __atomic_compare_exchange_n(slot, &found, copy, false, __ATOMIC_RELEASE, __ATOMIC_ACQUIRE))
            return copy;
        if (strncmp(found, name, length) == 0 && !found[length])
            return found;
    }
    return NULL;
}

void TimeTracePlain_value(const char *name, double number) {
    static struct TimeTraceDetail_typedSite site = {{.file = "", .kind = TIMETRACE_VALUE_},
                                                    TIMETRACE_DOUBLE_};
    if (!TIMETRACE_IS_ON_())
        return;
    uint32_t words[2];
    memcpy(words, &number, sizeof number);
    tt_process_enter();
    name = lasting_name(name ? name : "(null)");
    tt_process_leave();
    if (name)
        tt_quick_record(&site, name, words);
    else
        tt_record_drop();
}

uint64_t TimeTracePlain_now(void) {
    return TimeTraceClock_now();
}
