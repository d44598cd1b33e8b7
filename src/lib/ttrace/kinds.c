#include "ttrace/kinds.h"

#include "base/array.h"

static const struct tt_site_meaning meanings[] = {
    [TT_SITE_POINT] = {.kind = TT_EVENT_POINT},
    [TT_SITE_BEGIN] = {.kind = TT_EVENT_BEGIN},
    [TT_SITE_VALUE] = {.kind = TT_EVENT_VALUE},
    [TT_SITE_TEXT_LINE] = {.kind = TT_EVENT_POINT},
    [TT_SITE_REQUEST_BEGIN] = {.kind = TT_EVENT_REQUEST_BEGIN},
    [TT_SITE_REQUEST_END] = {TT_EVENT_REQUEST_END, .name = "end request"},
    [TT_SITE_REQUEST_ENTER] = {TT_EVENT_REQUEST_ENTER, .name = "enter request"},
    [TT_SITE_REQUEST_LEAVE] = {TT_EVENT_REQUEST_LEAVE, .name = "leave request"},
    [TT_SITE_SCOPE] = {TT_EVENT_BEGIN, .is_scope = true},
    [TT_SITE_REQUEST_SCOPE] = {TT_EVENT_REQUEST_BEGIN, .is_scope = true},
    [TT_SITE_UNSHOWN_BEGIN] = {TT_EVENT_BEGIN, .name = "(a span that is switched off)"},
    [TT_SITE_UNSHOWN_END] = {TT_EVENT_REQUEST_END, .name = "end request"},
    [TT_SITE_UNSHOWN_ENTER] = {TT_EVENT_REQUEST_ENTER, .name = "enter request"},
    [TT_SITE_UNSHOWN_LEAVE] = {TT_EVENT_REQUEST_LEAVE, .name = "leave request"},
    [TT_SITE_FUNCTION] = {TT_EVENT_BEGIN, .is_scope = true, .is_function = true},
};

const struct tt_site_meaning *tt_site_meaning(uint32_t kind) {
    return &meanings[kind < TT_COUNT(meanings) ? kind : TT_SITE_POINT];
}

enum tt_site_kind tt_site_kind_of(const struct tt_site *site) {
    if (tt_message_is_verbatim(site->message))
        return TT_SITE_TEXT_LINE;
    for (size_t kind = 0; kind < TT_COUNT(meanings); kind++)
        if (meanings[kind].kind == site->kind && meanings[kind].is_scope == site->is_scope &&
            meanings[kind].is_function == site->is_function)
            return (enum tt_site_kind)kind;
    return TT_SITE_POINT;
}
