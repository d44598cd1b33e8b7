/* The table of what each counter means here, and whether it counts. */
#include <inttypes.h>
#include <stdlib.h>

#include "base/error.h"
#include "doctor/doctor.h"
#include "pmu/reader.h"

struct survey {
    const struct tt_pmu_plan *plan;
    uint32_t in_user_space;
    struct tt_output scratch;
};

static void find_user_reads(struct survey *survey) {
    for (int i = 0; i < survey->plan->pass_count; i++) {
        struct tt_pmu_reader *reader = tt_pmu_reader_open(survey->plan, survey->plan->passes[i], 0);
        if (reader)
            survey->in_user_space |= tt_pmu_reader_in_user_space(reader);
        tt_pmu_reader_close(reader);
    }
}

/* All that type and config leave out, such as "4*0:0x0:u - 4:0x19c:u". */
static const char *encoding_of(struct tt_output *text, const struct tt_pmu_counter *counter) {
    tt_output_clear(text);
    for (int i = 0; i < counter->term_count; i++) {
        const struct tt_pmu_event *event = &counter->terms[i].event;
        int weight = counter->terms[i].weight;
        tt_output_string(text, weight < 0 ? " - " : i ? " + " : "");
        if (abs(weight) != 1)
            tt_output_printf(text, "%d*", abs(weight));
        tt_output_printf(text, "%" PRIu32 ":0x%" PRIx64, event->type, event->config);
        if (event->config1 || event->config2)
            tt_output_printf(text, ":0x%" PRIx64 ":0x%" PRIx64, event->config1, event->config2);
        tt_output_printf(text, ":%s%s%s", event->flags & TT_PMU_USER ? "u" : "",
                         event->flags & TT_PMU_KERNEL ? "k" : "",
                         event->flags & TT_PMU_HYPERVISOR ? "h" : "");
    }
    return tt_output_text(text);
}

static void add_text(struct tt_table *table, const char *text) {
    if (*text)
        tt_table_text(table, text);
    else
        tt_table_empty(table);
}

static const char *status_of(const struct tt_pmu_counter *counter) {
    if (!counter->error)
        return "ok";
    if (!counter->term_count)
        return "unavailable";
    return counter->error == EACCES || counter->error == EPERM ? "not permitted" : "not supported";
}

static void add_row(struct tt_table *table, struct survey *survey, int index) {
    const struct tt_pmu_counter *counter = &survey->plan->counters[index];
    char config[24] = "";
    tt_table_text(table, counter->label);
    if (counter->term_count) {
        tt_table_count(table, counter->terms[0].event.type);
        snprintf(config, sizeof config, "0x%" PRIx64, counter->terms[0].event.config);
    } else {
        tt_table_empty(table);
    }
    add_text(table, config);
    tt_table_text(table, status_of(counter));
    if (counter->error) {
        tt_table_empty(table);
        tt_table_empty(table);
    } else {
        tt_table_text(table, counter->from_usage                  ? "accounting"
                             : survey->in_user_space >> index & 1 ? "user space"
                                                                  : "system call");
        tt_table_count(table, counter->pass + 1);
    }
    add_text(table, encoding_of(&survey->scratch, counter));
    add_text(table, counter->meaning);
    /* In aligned text these would swamp the table, and stderr has them. */
    if (table->format != TT_TABLE_TEXT)
        add_text(table, counter->problem);
}

int tt_doctor_print_counters(struct tt_output *output, enum tt_table_format format,
                             const struct tt_pmu_plan *plan) {
    static const char *const columns[] = {"label", "type",     "config",  "status", "read",
                                          "group", "encoding", "meaning", "problem"};
    struct survey survey = {.plan = plan};
    struct tt_table table;
    int status = tt_output_open_memory(&survey.scratch);
    if (status)
        return status;
    find_user_reads(&survey);
    status =
        tt_table_open_with(&table, output, format, columns, TT_COUNT(columns) - (format == TT_TABLE_TEXT), 0);
    if (status == 0) {
        static const char *const spare[] = {"type", "config", "group", "encoding", NULL};
        table.fitting.spare = spare;
        for (int i = 0; i < plan->count; i++)
            add_row(&table, &survey, i);
        tt_table_close(&table);
    }
    tt_output_close(&survey.scratch);
    return status;
}
