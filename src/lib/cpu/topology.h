/* What sysfs and procfs say of the CPUs. `root` goes before every path: "" for this machine, or a folder that
 * holds a copy of another's files. Nothing here sets the error message. */
#ifndef TT_CPU_TOPOLOGY_H
#define TT_CPU_TOPOLOGY_H

#include <sys/types.h>

#include "cpu/set.h"

#define TT_CPU_FOLDER "/sys/devices/system/cpu"

/* Each reads the file whose path is `root` and then the format. The first is as tt_file_read_text(). The
 * second gives -1 for a file that is missing or holds no number. The third empties the set when it returns
 * false. */
ssize_t tt_cpu_read_text(char *text, size_t size, const char *root, const char *format, ...)
    __attribute__((format(printf, 4, 5)));
long tt_cpu_read_number(const char *root, const char *format, ...) __attribute__((format(printf, 2, 3)));
bool tt_cpu_read_list(TimeTraceCpuSet *set, const char *root, const char *format, ...)
    __attribute__((format(printf, 3, 4)));

/* The value on the first line of a file such as /proc/cpuinfo that reads "key: value", to be freed; or NULL.
 */
char *tt_cpu_read_field(const char *root, const char *path, const char *key);

/* Without sysfs, these two hold as many CPUs as the C library counts. */
void tt_cpu_present(const char *root, TimeTraceCpuSet *set);
void tt_cpu_online(const char *root, TimeTraceCpuSet *set);

void tt_cpu_isolated(const char *root, TimeTraceCpuSet *set);

/* The CPUs of the process's cpuset, on cgroup v1 or v2. Returns false if it has none that can be read. */
bool tt_cpu_cpuset(const char *root, TimeTraceCpuSet *set);

/* A CPU of unknown topology is a core of its own, on node 0. */
void tt_cpu_siblings(const char *root, int cpu, TimeTraceCpuSet *set);
int tt_cpu_first_sibling(const char *root, int cpu);
int tt_cpu_node(const char *root, int cpu);

enum tt_cache_kind { TT_CACHE_DATA, TT_CACHE_INSTRUCTION };

/* The bytes in the cache of `cpu` that holds that kind at that level (a unified one holds both), or 0 if
 * sysfs does not say. */
uint64_t tt_cpu_cache_size(const char *root, int cpu, int level, enum tt_cache_kind kind);

#endif
