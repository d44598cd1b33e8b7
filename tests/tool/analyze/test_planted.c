/* Seeded traces of many shapes, each with a planted cause or with none, and a decoy that takes more time in
 * all. Every step is noisy, and stalls from outside fall at random. `slow` must name the cause or say that it
 * cannot tell. SEEDS sets how many traces of each shape are made, and FIRST_SEED which. */
#include <math.h>

#include "tool/analyze/scene.h"

enum { MAIN, WORKER, BACKGROUND, HEARTBEAT, DECOY_NS = 20000, STEP_NS = 2000, BATCH = 4 };

struct world {
    struct scene *scene;
    uint64_t seed;
    uint32_t requests, keys;
    double cause_rate, cause_ns; /* 0 for no cause */
    double stalls_a_second, stall_ns;
};

static double uniform(struct world *world) {
    return ((double)(random_next(&world->seed) >> 11) + 0.5) * 0x1p-53;
}

static double between(struct world *world, double low, double high) {
    return low * pow(high / low, uniform(world));
}

/* Work of about that length on the CPU. Half of the stalls are preemptions, which a trace with switches
 * shows. */
static void work(struct world *world, int thread, double ns) {
    ns *= exp(0.2 * sqrt(-2 * log(uniform(world))) * cos(2 * M_PI * uniform(world)));
    if (uniform(world) < ns * world->stalls_a_second / 1e9) {
        tt_time stall = (tt_time)(-world->stall_ns * log(uniform(world)));
        if (world->scene->process->has_switches && uniform(world) < 0.5)
            leave_cpu(world->scene, thread, 0, stall)->event.flags = TT_EVENT_PREEMPTED;
        ns += (double)stall;
    }
    world->scene->now += (tt_time)ns * TT_TIME_PER_NS;
}

static bool strikes(struct world *world) {
    return uniform(world) < world->cause_rate;
}

static void step(struct world *world, int thread, double ns, const char *name, uint32_t id) {
    work(world, thread, ns);
    add(world->scene, thread, 0, TT_EVENT_POINT, name, id);
}

static uint32_t open_scope(struct world *world, int thread, const char *name) {
    begin_scope(world->scene, thread, 10, name, ++world->keys);
    return world->keys;
}

static void close_scope(struct world *world, int thread, uint32_t key) {
    end_scope(world->scene, thread, 10, key);
}

static void mark(struct world *world, int thread, enum tt_event_kind kind, uint32_t id) {
    static const char *const names[] = {[TT_EVENT_REQUEST_BEGIN] = "request",
                                        [TT_EVENT_REQUEST_END] = "end request mark",
                                        [TT_EVENT_REQUEST_ENTER] = "enter request",
                                        [TT_EVENT_REQUEST_LEAVE] = "leave request"};
    add(world->scene, thread, 10, kind, names[kind], id);
}

static void rare_step(struct world *world, uint32_t id) {
    uint32_t request = open_scope(world, MAIN, "request");
    step(world, MAIN, DECOY_NS, "decoy", id);
    if (strikes(world))
        step(world, MAIN, world->cause_ns, "cause", id);
    step(world, MAIN, STEP_NS, "replied", id);
    close_scope(world, MAIN, request);
}

/* The decoy is the span that the slow step leads up to. */
static void before_span(struct world *world, uint32_t id) {
    uint32_t request = open_scope(world, MAIN, "request");
    step(world, MAIN, STEP_NS, "parsed", id);
    work(world, MAIN, strikes(world) ? world->cause_ns : STEP_NS);
    uint32_t inner = open_scope(world, MAIN, "decoy");
    work(world, MAIN, DECOY_NS);
    close_scope(world, MAIN, inner);
    close_scope(world, MAIN, request);
}

/* Now and then a longjmp leaves the parser, and now and then the whole request. */
static void jumps(struct world *world, uint32_t id) {
    uint32_t request = open_scope(world, MAIN, "request"), parse = open_scope(world, MAIN, "parse");
    step(world, MAIN, DECOY_NS, "decoy", id);
    if (uniform(world) < 0.02)
        return;
    if (uniform(world) > 0.1)
        close_scope(world, MAIN, parse);
    step(world, MAIN, strikes(world) ? world->cause_ns : STEP_NS, "cause", id);
    close_scope(world, MAIN, request);
}

static void recursion(struct world *world, uint32_t id) {
    uint32_t keys[4];
    for (size_t i = 0; i < TT_COUNT(keys); i++) {
        keys[i] = open_scope(world, MAIN, "request");
        step(world, MAIN, DECOY_NS / 4.0, "decoy", id);
    }
    step(world, MAIN, strikes(world) ? world->cause_ns : STEP_NS, "cause", id);
    for (size_t i = TT_COUNT(keys); i--;)
        close_scope(world, MAIN, keys[i]);
}

/* Coroutines on one thread: those behind the cause wait for it in the queue. Each has a span across its
 * suspension. */
static void event_loop(struct world *world, uint32_t last) {
    uint32_t keys[BATCH];
    if (last % BATCH != BATCH - 1)
        return;
    for (uint32_t i = 0; i < BATCH; i++) {
        mark(world, MAIN, TT_EVENT_REQUEST_BEGIN, last - i);
        keys[i] = open_scope(world, MAIN, "serve");
        step(world, MAIN, STEP_NS, "accepted", 0);
        mark(world, MAIN, TT_EVENT_REQUEST_LEAVE, 0);
    }
    for (uint32_t i = 0; i < BATCH; i++) {
        mark(world, MAIN, TT_EVENT_REQUEST_ENTER, last - i);
        if (strikes(world))
            step(world, MAIN, world->cause_ns, "cause", 0);
        step(world, MAIN, DECOY_NS / (double)BATCH, "decoy", 0);
        close_scope(world, MAIN, keys[i]);
        mark(world, MAIN, TT_EVENT_REQUEST_END, last - i);
    }
}

/* The worker waits for a lock that a background thread holds. */
static void lock_holder(struct world *world, uint32_t id) {
    struct scene *scene = world->scene;
    mark(world, MAIN, TT_EVENT_REQUEST_BEGIN, id);
    mark(world, MAIN, TT_EVENT_REQUEST_LEAVE, 0);
    work(world, WORKER, STEP_NS);
    mark(world, WORKER, TT_EVENT_REQUEST_ENTER, id);
    if (strikes(world)) {
        uint32_t holder = open_scope(world, BACKGROUND, "cause");
        tt_time start = scene->now;
        struct planned blocked = *leave_cpu(scene, WORKER, 0, 0);
        scene->events.count--;
        work(world, BACKGROUND, world->cause_ns);
        close_scope(world, BACKGROUND, holder);
        blocked.event.duration = scene->now - start;
        if (scene->process->has_switches && tt_array_push(&scene->events))
            scene->events.items[scene->events.count - 1] = blocked;
    }
    step(world, WORKER, STEP_NS / 10.0, "locked", 0);
    step(world, WORKER, DECOY_NS, "decoy", 0);
    mark(world, WORKER, TT_EVENT_REQUEST_END, id);
}

/* The decoy's argument is a small number, as the ids are, and it comes while the request is slow. */
static void id_collision(struct world *world, uint32_t number) {
    uint32_t id = number % 50;
    step(world, MAIN, STEP_NS, "sent %u", id);
    bool is_slow = strikes(world);
    work(world, MAIN, is_slow ? world->cause_ns : STEP_NS);
    for (uint32_t class = 0; class < 50 && (is_slow || number % 100 == 0); class ++)
        add(world->scene, BACKGROUND, 1, TT_EVENT_POINT, "decoy swept %u", class);
    step(world, MAIN, 10, "cause %u", id);
    step(world, MAIN, DECOY_NS, "decoy %u", id);
    step(world, MAIN, STEP_NS, "answered %u", id);
}

/* The cause has no id, and is on the server, which the client waits for. */
static void busy_server(struct world *world, uint32_t id) {
    step(world, MAIN, STEP_NS, "sent %u", id);
    step(world, WORKER, DECOY_NS, "decoy %u", id);
    if (strikes(world))
        step(world, WORKER, world->cause_ns, "cause", 0);
    step(world, MAIN, STEP_NS, "answered %u", id);
}

static const struct shape {
    const char *name;
    void (*add_request)(struct world *world, uint32_t id);
    const char *cause; /* what the paragraph must hold */
    bool by_id;
} shapes[] = {{"a rare step", rare_step, .cause = "in `cause`"},
              {"before a span", before_span, .cause = "before `decoy` begins"},
              {"longjmp", jumps, .cause = "in `cause`"},
              {"recursion", recursion, .cause = "in `cause`"},
              {"an event loop", event_loop, .cause = "in `cause`"},
              {"a lock holder", lock_holder, .cause = "`cause` on thread"},
              {"ids that collide", id_collision, "in `cause %u`", .by_id = true},
              {"a busy server", busy_server, "in `cause`", .by_id = true}};

/* Another thread's span, which overlaps slow and typical requests alike: for a tenth to nearly all of the
 * time. */
static void add_heartbeat(struct world *world) {
    struct scene *scene = world->scene;
    double period = between(world, 2e5, 5e6), duty = between(world, 0.1, 0.95);
    for (tt_time end = scene->now, now = scene->now = 0; now < end; now = scene->now) {
        uint32_t key = open_scope(world, HEARTBEAT, "decoy heartbeat");
        end_scope(scene, HEARTBEAT, (tt_time)(period * duty), key);
        scene->now += (tt_time)(period * (1 - duty) * 2 * uniform(world)) * TT_TIME_PER_NS;
    }
}

enum outcome { NAMED, CANNOT_TELL, WRONG, OUTCOMES };

/* Stalls are real, so where the trace shows that most of the excess was preempted, to say so is not wrong. */
static enum outcome judge(const struct shape *shape, const struct tt_slow *slow, bool has_cause) {
    const char *paragraph = paragraph_of(slow);
    bool names_something = slow->verdict == TT_SLOW_STEP || slow->overlap.name;
    bool names_decoy = strstr(paragraph, "in `decoy") || strstr(paragraph, "`decoy heartbeat");
    if (names_decoy || (names_something && !has_cause))
        return WRONG;
    if (!names_something)
        return CANNOT_TELL;
    /* Where the time is, short of who holds the lock or what the queue waits for, is true but not the cause.
     */
    return strstr(paragraph, shape->cause) ? NAMED
           : strstr(paragraph, "`locked`") || strstr(paragraph, "queue") || strstr(paragraph, "`answered")
               ? CANNOT_TELL
               : WRONG;
}

static enum outcome try_one(const struct shape *shape, uint64_t seed, bool has_cause) {
    struct world world = {open_scene(), .seed = seed};
    world.requests = (uint32_t)between(&world, 400, 4000);
    world.cause_rate = has_cause ? between(&world, 0.003, 0.03) : 0;
    /* From half a request, to as much as leaves the decoy more time in all. */
    world.cause_ns = has_cause ? between(&world, DECOY_NS / 2.0, 0.2 * DECOY_NS / world.cause_rate) : 0;
    world.stalls_a_second = between(&world, 20, 1000);
    world.stall_ns = between(&world, 5000, 100000);
    world.scene->process->has_switches = uniform(&world) < 0.5;
    for (uint32_t id = 0; id < world.requests; id++)
        shape->add_request(&world, id);
    add_heartbeat(&world);

    struct tt_slow slow;
    struct tt_request_words words = {.span = "request"};
    if (shape->by_id)
        words = (struct tt_request_words){.from = "sent", .to = "answered", .by_id = true};
    find_slow(&slow, world.scene, &words, &(struct tt_slow_options){.percentile = 99});
    enum outcome outcome = judge(shape, &slow, has_cause);
    if (outcome == WRONG)
        print_message("%s, seed %llu, cause %.0f ns at %.3f: %s\n", shape->name, (unsigned long long)seed,
                      world.cause_ns, world.cause_rate, paragraph_of(&slow));
    forget_slow(&slow);
    stop_reading(world.scene->trace);
    return outcome;
}

static int setting(const char *name, int otherwise) {
    const char *text = getenv(name);
    return text ? (int)strtol(text, NULL, 10) : otherwise;
}

static void try_all(bool has_cause, int totals[OUTCOMES]) {
    int first = setting("FIRST_SEED", 0), end = first + setting("SEEDS", 12);
    for (const struct shape *shape = shapes; shape < shapes + TT_COUNT(shapes); shape++) {
        int counts[OUTCOMES] = {0};
        for (int seed = first; seed < end; seed++)
            counts[try_one(shape, (uint64_t)seed * TT_COUNT(shapes) + (shape - shapes), has_cause)]++;
        print_message("%-18s named %4d, cannot tell %4d, wrong %4d\n", shape->name, counts[NAMED],
                      counts[CANNOT_TELL], counts[WRONG]);
        assert_true(!has_cause || counts[NAMED]);
        for (int i = 0; i < OUTCOMES; i++)
            totals[i] += counts[i];
    }
}

TEST(it_names_the_cause_or_cannot_tell_and_never_names_the_decoy) {
    int totals[OUTCOMES] = {0};
    try_all(true, totals);
    assert_int_equal(totals[WRONG], 0);
    assert_true(totals[NAMED] > totals[CANNOT_TELL] / 2);
}

TEST(with_no_cause_it_names_none) {
    int totals[OUTCOMES] = {0};
    try_all(false, totals);
    assert_int_equal(totals[WRONG], 0);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(it_names_the_cause_or_cannot_tell_and_never_names_the_decoy),
        cmocka_unit_test(with_no_cause_it_names_none),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
