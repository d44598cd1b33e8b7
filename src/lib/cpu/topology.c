#include "cpu/topology.h"

#include <dirent.h>
#include <errno.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "base/file.h"
#include "base/parse.h"
#include "base/shield.h"

#define CGROUP_FOLDER "/sys/fs/cgroup"
#define CACHE_FOLDER TT_CPU_FOLDER "/cpu%d/cache/index%d"

/* To be freed; or NULL. A cgroup's path may be too long for a small stack. */
static char *path_under(const char *root, const char *file) {
    char *path;
    return asprintf(&path, "%s%s", root, file) < 0 ? NULL : path;
}

__attribute__((format(printf, 4, 0))) static ssize_t read_text(char *text, size_t size, const char *root,
                                                               const char *format, va_list arguments) {
    char *file;
    text[0] = '\0';
    if (vasprintf(&file, format, arguments) < 0)
        return -ENOMEM;
    char *path = path_under(root, file);
    ssize_t length = path ? tt_file_read_text(path, text, size) : -ENOMEM;
    free(path);
    free(file);
    return length;
}

ssize_t tt_cpu_read_text(char *text, size_t size, const char *root, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    ssize_t length = read_text(text, size, root, format, arguments);
    va_end(arguments);
    return length;
}

long tt_cpu_read_number(const char *root, const char *format, ...) {
    char text[32];
    va_list arguments;
    va_start(arguments, format);
    read_text(text, sizeof text, root, format, arguments);
    va_end(arguments);
    uint64_t number;
    return tt_parse_u64(text, &number) && number <= LONG_MAX ? (long)number : -1;
}

bool tt_cpu_read_list(TimeTraceCpuSet *set, const char *root, const char *format, ...) {
    *set = (TimeTraceCpuSet){0};
    char *text = malloc(TT_CPU_LIST_ROOM);
    if (!text)
        return false;
    va_list arguments;
    va_start(arguments, format);
    ssize_t length = read_text(text, TT_CPU_LIST_ROOM, root, format, arguments);
    va_end(arguments);
    const char *item;
    bool found = length >= 0 && !tt_cpu_list_scan(set, text, &item);
    free(text);
    return found;
}

/* Gives the first line in which `match` finds something, from that point on, to be freed. */
static char *find_in_lines(const char *root, const char *file, char *(*match)(char *line, const char *key),
                           const char *key) {
    TT_HOLD_CANCELLATION();
    char *path = path_under(root, file), *line = NULL, *found = NULL;
    FILE *stream = path ? fopen(path, "re") : NULL;
    free(path);
    if (!stream)
        return NULL;
    for (size_t size = 0; !found && getline(&line, &size, stream) > 0;) {
        line[strcspn(line, "\n")] = '\0';
        found = match(line, key);
    }
    found = found ? strdup(found) : NULL;
    free(line);
    fclose(stream);
    return found;
}

static char *match_field(char *line, const char *key) {
    if (strncmp(line, key, strlen(key)) != 0)
        return NULL;
    line += strlen(key);
    line += strspn(line, " \t");
    return *line == ':' ? line + 1 + strspn(line + 1, " \t") : NULL;
}

char *tt_cpu_read_field(const char *root, const char *path, const char *key) {
    return find_in_lines(root, path, match_field, key);
}

static void read_or_count(const char *root, const char *name, int setting, TimeTraceCpuSet *set) {
    if (tt_cpu_read_list(set, root, TT_CPU_FOLDER "/%s", name))
        return;
    for (int cpu = (int)sysconf(setting) - 1; tt_cpu_is_number(cpu); cpu--)
        TimeTraceCpuSet_add(set, cpu);
}

void tt_cpu_present(const char *root, TimeTraceCpuSet *set) {
    read_or_count(root, "present", _SC_NPROCESSORS_CONF, set);
}

void tt_cpu_online(const char *root, TimeTraceCpuSet *set) {
    read_or_count(root, "online", _SC_NPROCESSORS_ONLN, set);
}

void tt_cpu_isolated(const char *root, TimeTraceCpuSet *set) {
    TimeTraceCpuSet partitions;
    tt_cpu_read_list(set, root, TT_CPU_FOLDER "/isolated");
    tt_cpu_read_list(&partitions, root, CGROUP_FOLDER "/cpuset.cpus.isolated");
    tt_cpu_set_join(set, &partitions);
}

/* A line is "id:controller,controller:path", and has no controllers on v2. */
static char *match_cgroup(char *line, const char *controller) {
    strsep(&line, ":");
    char *names = strsep(&line, ":");
    for (const char *name; line && (name = strsep(&names, ","));)
        if (strcmp(name, controller) == 0)
            return line;
    return NULL;
}

/* The nearest ancestor with the file decides: on v2 a group may lack the controller, and in a container on v1
 * the mount is the group itself. */
static bool read_cpuset(const char *root, const char *controller, const char *file, TimeTraceCpuSet *set) {
    char *group = find_in_lines(root, "/proc/self/cgroup", match_cgroup, controller);
    bool found = false;
    for (char *end = group ? strchr(group, '\0') : NULL; end && !found; end = strrchr(group, '/')) {
        *end = '\0';
        found = tt_cpu_read_list(set, root, CGROUP_FOLDER "/%s%s/%s", controller, group, file);
    }
    free(group);
    return found && TimeTraceCpuSet_count(set);
}

bool tt_cpu_cpuset(const char *root, TimeTraceCpuSet *set) {
    return read_cpuset(root, "cpuset", "cpuset.effective_cpus", set) ||
           read_cpuset(root, "", "cpuset.cpus.effective", set);
}

void tt_cpu_siblings(const char *root, int cpu, TimeTraceCpuSet *set) {
    tt_cpu_read_list(set, root, TT_CPU_FOLDER "/cpu%d/topology/thread_siblings_list", cpu);
    if (tt_cpu_is_number(cpu))
        TimeTraceCpuSet_add(set, cpu);
}

int tt_cpu_first_sibling(const char *root, int cpu) {
    TimeTraceCpuSet siblings;
    tt_cpu_siblings(root, cpu, &siblings);
    return TimeTraceCpuSet_next(&siblings, -1);
}

int tt_cpu_node(const char *root, int cpu) {
    char path[PATH_MAX];
    snprintf(path, sizeof path, "%s" TT_CPU_FOLDER "/cpu%d", root, cpu);
    DIR *folder = opendir(path);
    if (!folder)
        return 0;
    uint64_t node = 0;
    for (struct dirent *entry; (entry = readdir(folder));)
        if (strncmp(entry->d_name, "node", 4) == 0 && tt_parse_u64(entry->d_name + 4, &node))
            break;
    closedir(folder);
    return node <= INT_MAX ? (int)node : 0;
}

uint64_t tt_cpu_cache_size(const char *root, int cpu, int level, enum tt_cache_kind kind) {
    const char *wanted = kind == TT_CACHE_DATA ? "Data" : "Instruction";
    char type[32], size[32];
    for (int i = 0; tt_cpu_read_text(type, sizeof type, root, CACHE_FOLDER "/type", cpu, i) >= 0; i++) {
        if (strcmp(type, wanted) != 0 && strcmp(type, "Unified") != 0)
            continue;
        if (tt_cpu_read_number(root, CACHE_FOLDER "/level", cpu, i) != level)
            continue;
        uint64_t bytes;
        tt_cpu_read_text(size, sizeof size, root, CACHE_FOLDER "/size", cpu, i);
        return tt_parse_size(size, &bytes) ? bytes : 0;
    }
    return 0;
}
