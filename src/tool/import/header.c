#include "import/dialect.h"

#include "base/array.h"
#include "base/number.h"

/* A line has a start, a rate, or a start and then a rate. */
static const struct form {
    const char *before_start, *before_rate;
    double hertz;
    bool is_raw;
} forms[] = {
    {NULL, "CYCLES_PER_SECOND", 1, false},
    {"START_CYCLES", NULL, 0, false},
    {"Starting TSC", ", cyclesPerSec", 1, false},
    {TT_HOMA_HEADER, "(cpu_ghz", 1e9, false},
    {NULL, "cpu_khz:", 1e3, true},
};

static bool take_after(struct tt_slice *text, const char *label) {
    const char *found = tt_slice_find(*text, label);
    if (!found)
        return false;
    text->start = found + strlen(label);
    tt_slice_skip_blanks(text);
    return true;
}

static bool take_rate(struct tt_slice *text, double hertz, double *rate) {
    char number[64], *end;
    size_t length = 0;
    for (; length + 1 < sizeof number && *text->start && strchr("0123456789.,eE+", *text->start);
         text->start++)
        number[length++] = *text->start == ',' ? '.' : *text->start;
    number[length] = '\0';
    *rate = tt_strtod(number, &end) * hertz;
    return !*end && *rate >= 1 && *rate <= 1e15;
}

static bool read_form(const struct form *form, struct tt_slice text, struct tt_header *header) {
    struct tt_header read = *header;
    if (form->before_start) {
        read.has_start = true;
        if (!take_after(&text, form->before_start) || !tt_slice_take_u64(&text, &read.start_ticks))
            return false;
    }
    if (form->before_rate &&
        !(take_after(&text, form->before_rate) && take_rate(&text, form->hertz, &read.ticks_per_second)))
        return false;
    if (tt_is_alphanumeric(*text.start))
        return false;
    read.is_raw = form->is_raw;
    read.is_dump = form->is_raw && take_after(&text, "start:");
    read.shift = 0;
    *header = read;
    return true;
}

int tt_dialect_read_header(struct tt_slice text, struct tt_header *header) {
    for (const struct form *form = forms; form < forms + TT_COUNT(forms); form++) {
        const char *label = form->before_start ? form->before_start : form->before_rate;
        const char *found = tt_slice_find(text, label);
        if (found && read_form(form, text, header))
            return 1;
        /* A label of several words may as well be the program's own output. */
        if (found == text.start && !strchr(label, ' '))
            return -1;
    }
    return 0;
}
