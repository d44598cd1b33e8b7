#include "launch/orphans.h"

#include <dirent.h>
#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "base/file.h"

static bool file_holds(int pid, const char *name, const char *text) {
    char path[64], buffer[65536];
    snprintf(path, sizeof path, "/proc/%d/%s", pid, name);
    int fd = open(path, O_RDONLY | O_CLOEXEC);
    if (fd < 0)
        return false;
    size_t length = strlen(text), carried = 0;
    bool is_found = false;
    for (ssize_t got; !is_found && (got = read(fd, buffer + carried, sizeof buffer - carried)) > 0;) {
        size_t size = carried + got;
        is_found = memmem(buffer, size, text, length);
        carried = size < length ? size : length;
        memmove(buffer, buffer + size - carried, carried);
    }
    close(fd);
    return is_found;
}

static bool is_our_child(int pid) {
    char path[64], text[256];
    snprintf(path, sizeof path, "/proc/%d/stat", pid);
    tt_file_read_text(path, text, sizeof text);
    /* "pid (name) state parent ...", where the name may hold anything. */
    const char *name_end = strrchr(text, ')');
    return name_end && strlen(name_end) > 4 && strtol(name_end + 4, NULL, 10) == getpid();
}

bool tt_orphans_may_record(void) {
    DIR *processes = opendir("/proc");
    bool may_record = false;
    if (!processes)
        return false;
    for (struct dirent *entry; !may_record && (entry = readdir(processes));) {
        int pid = (int)strtol(entry->d_name, NULL, 10);
        may_record =
            pid > 0 && is_our_child(pid) &&
            (file_holds(pid, "maps", "/libtimetrace.so") ||
             file_holds(pid, "maps", "/libtimetrace-waits.so") || file_holds(pid, "exe", "TIMETRACE_LIVE"));
    }
    closedir(processes);
    return may_record;
}
