/* Saves spans and events that are named by their arguments, and then as many more names as it is asked for.
 */
#include <stdio.h>
#include <stdlib.h>
#include <timetrace.h>

static void stage(const char *name) {
    TimeTrace_scope("%s", name);
    TimeTrace_record("%s", "checked");
}

static void update_input(void) {
    TimeTrace_scope("update");
}

static void update_world(void) {
    TimeTrace_scope("update");
}

int main(int count, char **words) {
    const char *const stages[] = {"load", "draw", "draw", "", "<b>\"\n"};
    for (int i = 0; i < 5; i++) {
        stage(stages[i]);
        TimeTrace_scope("get %d %s %g", i - 1, i % 2 ? "odd" : "even", i < 4 ? 0.5 : 2.0);
        TimeTrace_value("depth", i);
    }
    update_input();
    update_world();
    update_world();
    for (long i = 0, more = count > 2 ? strtol(words[2], NULL, 10) : 0; i < more; i++) {
        char name[32];
        snprintf(name, sizeof name, "name %ld", i);
        TimeTrace_record("%s", name);
    }
    stage("load");
    return count < 2 || TimeTrace_save(words[1]);
}
