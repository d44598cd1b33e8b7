#include "support/shell.h"

#include <stdarg.h>
#include <stdlib.h>

static char folder[] = "/tmp/timetrace-bench-XXXXXX";

FILE *shell_start(const char *format, ...) {
    char line[4096];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(line, sizeof line, format, arguments);
    va_end(arguments);
    return popen(line, "re"); // NOLINT(cert-env33-c)
}

double shell_read_number(FILE *shell) {
    char line[64];
    return shell && fgets(line, sizeof line, shell) ? strtod(line, NULL) : 0;
}

bool shell_succeeds(FILE *shell) {
    char line[256];
    while (shell && fgets(line, sizeof line, shell))
        continue;
    return shell && pclose(shell) == 0;
}

const char *shell_folder(void) {
    static bool is_made;
    shell_need(is_made || mkdtemp(folder), "making a folder");
    is_made = true;
    return folder;
}

void shell_remove_folder(void) {
    shell_need(shell_succeeds(shell_start("rm -r %s", folder)), "removing a folder");
}

void shell_need(bool condition, const char *what) {
    if (!condition) {
        fprintf(stderr, "bench: %s failed; see %s\n", what, folder);
        exit(1);
    }
}
