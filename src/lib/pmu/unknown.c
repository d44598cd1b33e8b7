#include "pmu/unknown.h"

#include <stdio.h>
#include <string.h>
#include <strings.h>
#include <unistd.h>

#include "base/array.h"
#include "base/error.h"
#include "base/parse.h"
#include "pmu/generic.h"
#include "pmu/nearest.h"
#include "pmu/presets.h"
#include "pmu/vendor.h"

#define ELSEWHERE "unavailable on this CPU, as it is another CPU's event; `perf list` shows this one's names"
#define UNLISTED \
    "unavailable on this CPU, as it is none of the events that libpfm4 lists; check it against `perf list`"
#define NO_LIBRARY "unavailable on this CPU, as vendors' names need libpfm4, which could not be loaded"
#define CAPITALS "ABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789"

enum { MOST_SLIPS = 2 };

/* libpfm4 has only the tables of the architecture that it was built for, so Arm's common events are here. */
static const char arm_events[] = "ase_inst_spec ase_spec br_immed_retired br_immed_spec br_indirect_spec "
                                 "br_mis_pred br_mis_pred_retired br_pred br_retired "
                                 "br_return_retired br_return_spec bus_access cnt_cycles cpu_cycles "
                                 "crypto_spec dp_spec dtlb_walk exc_return exc_taken "
                                 "fp_dp_spec fp_fixed_ops_spec fp_hp_spec fp_scale_ops_spec fp_sp_spec "
                                 "inst_retired inst_spec itlb_walk l1d_cache "
                                 "l1d_cache_refill l1d_cache_wb l1d_tlb l1d_tlb_refill l1i_cache "
                                 "l1i_cache_refill l1i_tlb l1i_tlb_refill l2d_cache "
                                 "l2d_cache_allocate l2d_cache_refill l2d_cache_wb l2d_tlb l2d_tlb_refill "
                                 "l3d_cache l3d_cache_allocate l3d_cache_refill "
                                 "ld_retired ld_spec ldst_spec ll_cache ll_cache_miss mem_access op_retired "
                                 "op_spec remote_access st_retired st_spec "
                                 "stall stall_backend stall_backend_mem stall_frontend stall_slot "
                                 "stall_slot_backend stall_slot_frontend sve_inst_spec "
                                 "unaligned_ldst_spec vfp_spec ";

/* Many of them also come in one kind for reads and one for writes. */
static void list_arm_events(struct tt_pmu_nearest *nearest) {
    static const char *const kinds[] = {"", "_rd", "_wr"};
    for (const char *at = arm_events; *at; at += strcspn(at, " ") + 1) {
        for (size_t i = 0; i < TT_COUNT(kinds); i++) {
            char name[TT_PMU_NAME_SIZE];
            snprintf(name, sizeof name, "%.*s%s", (int)strcspn(at, " "), at, kinds[i]);
            tt_pmu_nearest_offer(nearest, name);
        }
    }
}

static bool is_arm_event(const char *name) {
    char event[TT_PMU_LABEL_SIZE];
    size_t length = strcspn(name, ":");
    snprintf(event, sizeof event, "%.*s", (int)length, name);
    struct tt_pmu_nearest nearest = {.wanted = event};
    list_arm_events(&nearest);
    return nearest.distance == 0 && !strpbrk(name, "-.") && !name[length + strspn(name + length, ":ukh")];
}

static bool could_be_vendors(const char *name) {
    return !name[strspn(name, CAPITALS "abcdefghijklmnopqrstuvwxyz_:.=")] &&
           strncasecmp(name, "PAPI_", 5) != 0 && strncasecmp(name, "PERF_", 5) != 0 &&
           access(name, F_OK) != 0;
}

/* For a name that no table at hand has. Without x86's tables, where most lists come from, capitals are
 * enough. */
static bool looks_like_vendors(const char *name) {
#ifdef __x86_64__
    bool has_tables = tt_pmu_vendor_is_available();
#else
    bool has_tables = false;
#endif
    /* POWER's events, and perf's names for AMD's. */
    static const char *const prefixes[] = {"PM_", "bp_", "de_", "ex_", "fp_", "ic_", "l2_", "ls_"};
    for (size_t i = 0; i < TT_COUNT(prefixes); i++)
        if (strncmp(name, prefixes[i], strlen(prefixes[i])) == 0)
            return true;
    bool is_in_capitals = strspn(name, CAPITALS "_") == strcspn(name, ":.");
    bool has_words = strchr(name, '_'), has_mask = strpbrk(name, ":.");
    return has_mask ? has_words || is_in_capitals || strstr(name, "::")
                    : has_words && is_in_capitals && !has_tables;
}

const char *tt_pmu_unknown_explain(const struct tt_pmu_machine *machine, const char *name) {
    struct tt_pmu_nearest nearest = {.wanted = name};
    uint64_t number;
    if (tt_parse_u64(name, &number)) {
        tt_error_describe("unknown event \"%s\" (a raw code is written r%llx)", name,
                          (unsigned long long)number);
        return NULL;
    }
    tt_pmu_generic_list(tt_pmu_nearest_offer, &nearest);
    tt_pmu_preset_list(tt_pmu_nearest_offer, &nearest);
    for (int i = 0; i < machine->core_count; i++)
        tt_pmu_machine_list(machine, machine->cores[i].name, "events", tt_pmu_nearest_offer, &nearest);
    tt_pmu_vendor_list(tt_pmu_nearest_offer, &nearest);
    if (could_be_vendors(name)) {
        enum tt_pmu_vendor_match match = tt_pmu_vendor_match(name, &nearest);
        if (match == TT_PMU_OTHER_CPUS || (match != TT_PMU_THIS_CPUS && is_arm_event(name)))
            return ELSEWHERE;
        struct tt_pmu_nearest with_arms = nearest;
        list_arm_events(&with_arms);
        if (with_arms.distance <= MOST_SLIPS)
            nearest = with_arms;
        if (match == TT_PMU_NO_CPUS && nearest.distance > MOST_SLIPS && looks_like_vendors(name))
            return tt_pmu_vendor_is_available() ? UNLISTED : NO_LIBRARY;
    }
    tt_pmu_nearest_fail(&nearest, "event");
    if (nearest.distance > MOST_SLIPS && !tt_pmu_vendor_is_available())
        tt_error_describe("%s; vendors' names need libpfm4, which could not be loaded",
                          TimeTrace_errorMessage());
    return NULL;
}
