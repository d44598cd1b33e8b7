#include "report/html.h"

#include <math.h>

#include "base/escape.h"
#include "base/number.h"

void tt_html_text(struct tt_output *html, const char *text) {
    char line[TT_HTML_MAX_TEXT + 4];
    size_t size = tt_escape_line_into(line, sizeof line, text, strlen(text));
    for (size_t i = 0; i < size; i++) {
        if (line[i] == '<' || line[i] == '>' || line[i] == '&' || line[i] == '"' || line[i] == '\'')
            tt_output_printf(html, "&#%d;", line[i]);
        else
            tt_output_char(html, line[i]);
    }
    if (size > TT_HTML_MAX_TEXT)
        tt_output_string(html, "…");
}

void tt_html_source(struct tt_output *html, const struct tt_site *site) {
    const char *slash = strrchr(site->file, '/');
    tt_output_string(html, "<span class=source title=\"");
    tt_html_text(html, site->file);
    tt_output_string(html, "\">");
    tt_html_text(html, slash ? slash + 1 : site->file);
    tt_output_printf(html, ":%u</span>", site->line);
}

void tt_html_name(struct tt_output *html, const char *name, const struct tt_site *site) {
    tt_output_string(html, "<code>");
    tt_html_text(html, name);
    tt_output_string(html, "</code>");
    if (site && *site->file) {
        tt_output_char(html, ' ');
        tt_html_source(html, site);
    }
}

void tt_html_count(struct tt_output *html, uint64_t count) {
    char digits[TT_NUMBER_ROOM];
    size_t length = tt_put_u64(digits, count) - digits;
    for (size_t i = 0; i < length; i++) {
        if (i && (length - i) % 3 == 0)
            tt_output_char(html, ',');
        tt_output_char(html, digits[i]);
    }
}

void tt_html_time(struct tt_output *html, double time) {
    char text[TT_NUMBER_ROOM];
    tt_output_string(html, tt_duration_text(text, time / TT_TIME_PER_NS));
}

static const char empty_cell[] = "<td class=none>–";

void tt_html_count_cell(struct tt_output *html, uint64_t count) {
    tt_output_printf(html, "<td data-value=%llu>", (unsigned long long)count);
    tt_html_count(html, count);
}

void tt_html_time_cell(struct tt_output *html, double time) {
    if (isnan(time)) {
        tt_output_string(html, empty_cell);
        return;
    }
    tt_output_printf(html, "<td data-value=%.1f>", time / TT_TIME_PER_NS);
    tt_html_time(html, time);
}

void tt_html_number_cell(struct tt_output *html, double number) {
    if (isnan(number)) {
        tt_output_string(html, empty_cell);
        return;
    }
    tt_output_printf(html, "<td data-value=%.15g>", number);
    if (number >= 999.5 && number < 1e18)
        tt_html_count(html, (uint64_t)(number + 0.5));
    else if (number > 0 && number < 0.005)
        tt_output_string(html, "&lt;0.01");
    else
        tt_output_printf(html, "%.*f", number >= 99.95 ? 0 : number >= 9.995 ? 1 : 2, number);
}

void tt_html_sort_header(struct tt_output *html, enum tt_column_kind kind, const char *title) {
    tt_output_string(html, kind == TT_COLUMN_TEXT ? "<th class=text><button>" : "<th><button>");
    tt_html_text(html, title);
    tt_output_string(html, "</button>");
}
