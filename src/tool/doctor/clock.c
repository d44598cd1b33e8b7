/* The checks that measure the clock. */
#include <math.h>
#include <pthread.h>
#include <sched.h>
#include <stdlib.h>

#include "base/number.h"
#include "clock/clock.h"
#include "doctor/finding.h"
#include "stats/step.h"

enum {
    COARSE_STEP_NS = 50,
    DEAR_READ_NS = 50,
    STEP_SAMPLES = 20000,
    MEETINGS = 500,
    PATIENCE_NS = 50000000, /* for one measurement, on a slow clock or a busy machine */
};

static double to_ns(double ticks) {
    return ticks * 1e9 / TimeTraceClock_ticksPerSecond();
}

void tt_doctor_clock_step(const struct tt_doctor_patient *patient, struct tt_doctor_finding *finding) {
    static uint64_t intervals[STEP_SAMPLES];
    (void)patient;
    char step[TT_NUMBER_ROOM];
    double step_ns = to_ns((double)tt_stats_clock_step(intervals, STEP_SAMPLES));
    tt_doctor_say(finding, step_ns > COARSE_STEP_NS ? TT_DOCTOR_WARNING : TT_DOCTOR_OK,
                  "%s, at %.1f million ticks a second", tt_duration_text(step, step_ns),
                  TimeTraceClock_ticksPerSecond() / 1e6);
    if (finding->status == TT_DOCTOR_WARNING)
        tt_doctor_advise(finding, "no setting changes it; time many repeats of anything short");
}

void tt_doctor_clock_cost(const struct tt_doctor_patient *patient, struct tt_doctor_finding *finding) {
    enum { ROUNDS = 50, READS = 2000 };
    (void)patient;
    double least_ns = INFINITY;
    for (int round = 0; round < ROUNDS; round++) {
        uint64_t start = TimeTraceClock_nowFenced();
        for (int i = 0; i < READS; i++)
            TimeTraceClock_now();
        uint64_t ticks = TimeTraceClock_nowFenced() - start;
        if (ticks)
            least_ns = fmin(least_ns, to_ns((double)ticks) / READS);
    }
    char cost[TT_NUMBER_ROOM];
    if (isinf(least_ns)) {
        tt_doctor_say(finding, TT_DOCTOR_UNKNOWN, "the clock is too coarse to time itself");
        return;
    }
    tt_doctor_say(finding, least_ns > DEAR_READ_NS ? TT_DOCTOR_WARNING : TT_DOCTOR_OK,
                  "%s a read, which every event pays", tt_duration_text(cost, least_ns));
    if (finding->status == TT_DOCTOR_WARNING)
        tt_doctor_advise(finding,
                         tt_clock_fallback_reason()
                             ? "mend the clock source, above"
                             : "an emulator or a hypervisor may trap the read; measure on bare metal");
}

/* Two threads pass a turn back and forth. The guest's reading falls between two of the host's, which bounds
 * how far its clock is ahead. */
enum turn { GUEST_ARRIVING, HOST_TURN, GUEST_TURN, MEETING_OVER };

struct meeting {
    uint64_t (*read_clock)(void);
    int guest_cpu;
    enum turn turn; /* its release stores and acquire loads order the reads and guard `guest_ticks` */
    uint64_t guest_ticks;
    int64_t least_lead, most_lead;
};

static void pass_turn(struct meeting *meeting, enum turn turn) {
    __atomic_store_n(&meeting->turn, turn, __ATOMIC_RELEASE);
}

static enum turn wait_out(struct meeting *meeting, enum turn present) {
    enum turn turn;
    for (unsigned spins = 1; (turn = __atomic_load_n(&meeting->turn, __ATOMIC_ACQUIRE)) == present; spins++)
        if (spins % (1 << 20) == 0)
            sched_yield();
    return turn;
}

static void *be_guest(void *context) {
    struct meeting *meeting = context;
    if (TimeTraceCpu_pin(meeting->guest_cpu)) {
        pass_turn(meeting, MEETING_OVER);
        return NULL;
    }
    do {
        meeting->guest_ticks = meeting->read_clock();
        pass_turn(meeting, HOST_TURN);
    } while (wait_out(meeting, HOST_TURN) == GUEST_TURN);
    return NULL;
}

static bool be_host(struct meeting *meeting) {
    if (wait_out(meeting, GUEST_ARRIVING) == MEETING_OVER)
        return false;
    uint64_t deadline = tt_clock_raw_ns() + PATIENCE_NS;
    for (int i = 0; i < MEETINGS && (i == 0 || tt_clock_raw_ns() < deadline); i++) {
        uint64_t before = meeting->read_clock();
        pass_turn(meeting, GUEST_TURN);
        wait_out(meeting, GUEST_TURN);
        int64_t least = (int64_t)(meeting->guest_ticks - meeting->read_clock());
        int64_t most = (int64_t)(meeting->guest_ticks - before);
        if (i == 0 || least > meeting->least_lead)
            meeting->least_lead = least;
        if (i == 0 || most < meeting->most_lead)
            meeting->most_lead = most;
    }
    pass_turn(meeting, MEETING_OVER);
    return true;
}

static bool hold_meeting(struct meeting *meeting, int host_cpu) {
    TimeTraceCpuSet saved;
    pthread_t guest;
    if (TimeTraceCpu_save(&saved) || TimeTraceCpu_pin(host_cpu))
        return false;
    bool held = pthread_create(&guest, NULL, be_guest, meeting) == 0;
    if (held) {
        held = be_host(meeting);
        pthread_join(guest, NULL);
    }
    TimeTraceCpu_restore(&saved);
    return held;
}

void tt_doctor_compare_clocks(const TimeTraceCpuSet *cpus, uint64_t (*read_clock)(void),
                              struct tt_doctor_finding *finding) {
    char time[TT_NUMBER_ROOM];
    int host = TimeTraceCpuSet_next(cpus, -1);
    double doubt = 0;
    if (TimeTraceCpuSet_count(cpus) < 2) {
        tt_doctor_say(finding, TT_DOCTOR_UNKNOWN, "only one CPU is allowed");
        return;
    }
    for (int cpu = host; (cpu = TimeTraceCpuSet_next(cpus, cpu)) >= 0;) {
        struct meeting meeting = {.read_clock = read_clock, .guest_cpu = cpu};
        if (!hold_meeting(&meeting, host)) {
            tt_doctor_say(finding, TT_DOCTOR_UNKNOWN, "cannot run threads on CPUs %d and %d", host, cpu);
            return;
        }
        double least = (double)meeting.least_lead, most = (double)meeting.most_lead;
        if (least > 0 || most < 0) {
            tt_doctor_say(finding, TT_DOCTOR_WARNING, "CPU %d is at least %s %s CPU %d", cpu,
                          tt_duration_text(time, to_ns(least > 0 ? least : -most)),
                          least > 0 ? "ahead of" : "behind", host);
            tt_doctor_advise(finding, "pin each thread and compare times only within it, or run "
                                      "`export TIMETRACE_CLOCK=monotonic`");
            return;
        }
        doubt = fmax(doubt, fmax(most, -least));
    }
    /* Equal readings may still be a tick apart. */
    tt_doctor_say(finding, TT_DOCTOR_OK, "CPUs %s agree to within %s", tt_cpu_set_brief(cpus).text,
                  tt_duration_text(time, to_ns(doubt + 1)));
}

static uint64_t read_fenced(void) {
    return TimeTraceClock_nowFenced();
}

void tt_doctor_clock_agreement(const struct tt_doctor_patient *patient, struct tt_doctor_finding *finding) {
    tt_doctor_compare_clocks(&patient->allowed, read_fenced, finding);
}
