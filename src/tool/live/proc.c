#include "live/proc.h"

#include <dirent.h>
#include <fcntl.h>
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/error.h"
#include "base/file.h"

static FILE *open_text(int folder, const char *name) {
    int fd = openat(folder, name, O_RDONLY | O_CLOEXEC);
    FILE *stream = fd < 0 ? NULL : fdopen(fd, "r");
    if (fd >= 0 && !stream)
        close(fd);
    return stream;
}

static int has_exited(const struct tt_proc *proc) {
    return tt_error(ESRCH, "process %d has exited", (int)proc->pid);
}

/* Returns whether the task has an address space. NStgid, from Linux 4.1, comes after Tgid, and ends with the
 * id in the innermost namespace. */
static bool read_status(struct tt_proc *proc, int folder) {
    FILE *stream = open_text(folder, "status");
    char *line = NULL;
    bool has_memory = false;
    for (size_t size = 0; stream && getline(&line, &size, stream) > 0;) {
        const char *last = strrchr(line, '\t');
        if (last && (strncmp(line, "Tgid:", 5) == 0 || strncmp(line, "NStgid:", 7) == 0))
            proc->own_pid = (pid_t)strtol(last, NULL, 10);
        has_memory |= strncmp(line, "VmSize:", 7) == 0;
    }
    free(line);
    if (stream)
        fclose(stream);
    return has_memory;
}

/* After pthread_exit() in main(), only the other threads' folders show the memory. */
static bool move_to_living_thread(struct tt_proc *proc) {
    int fd = openat(proc->folder, "task", O_RDONLY | O_DIRECTORY | O_CLOEXEC);
    DIR *tasks = fd < 0 ? NULL : fdopendir(fd);
    bool is_found = false;
    for (struct dirent *entry; tasks && !is_found && (entry = readdir(tasks));) {
        int task =
            entry->d_name[0] == '.' ? -1 : openat(fd, entry->d_name, O_RDONLY | O_DIRECTORY | O_CLOEXEC);
        if (task < 0)
            continue;
        is_found = read_status(proc, task);
        close(is_found ? proc->folder : task);
        proc->folder = is_found ? task : proc->folder;
    }
    if (tasks)
        closedir(tasks);
    return is_found;
}

int tt_proc_open(struct tt_proc *proc, struct tt_memory *memory, pid_t pid) {
    char path[32];
    snprintf(path, sizeof path, "/proc/%d", (int)pid);
    *memory = (struct tt_memory){.fd = -1};
    *proc = (struct tt_proc){.folder = open(path, O_RDONLY | O_DIRECTORY | O_CLOEXEC), .pid = pid};
    if (proc->folder < 0 && errno == ENOENT)
        return tt_error(
            ESRCH, "there is no process %d in /proc; for one in a container, use the id that `ps` shows here",
            (int)pid);
    if (proc->folder < 0)
        return tt_error(errno, "cannot open %s: %s", path, tt_error_text(errno));
    if (!read_status(proc, proc->folder) && !move_to_living_thread(proc))
        return tt_error(ESRCH, "process %d has exited, or is a thread of the kernel", (int)pid);
    memory->fd = openat(proc->folder, "mem", O_RDONLY | O_CLOEXEC);
    proc->refusal = memory->fd < 0 ? errno : 0;
    return 0;
}

static const char *remedy(const struct tt_proc *proc) {
    char scope[8] = "";
    struct stat folder, memory;
    tt_file_read_text("/proc/sys/kernel/yama/ptrace_scope", scope, sizeof scope);
    if (scope[0] == '3')
        return "kernel.yama.ptrace_scope is 3, which forbids it until the next boot";
    if (geteuid() == 0)
        return "timetrace lacks CAP_SYS_PTRACE, or a security module forbids it; in a container, add "
               "`--cap-add SYS_PTRACE`";
    if (fstat(proc->folder, &folder) == 0 && folder.st_uid != geteuid())
        return "it is another user's; run timetrace as that user or with sudo";
    /* The kernel gives root the files of a process that may not be dumped. */
    if (fstatat(proc->folder, "mem", &memory, 0) == 0 && memory.st_uid != geteuid())
        return "it has changed its user or made itself undumpable; run timetrace with sudo";
    if (scope[0] == '1' || scope[0] == '2')
        return "kernel.yama.ptrace_scope forbids it; run timetrace with sudo, or `sudo sysctl "
               "kernel.yama.ptrace_scope=0`";
    return "it has a group or capability that timetrace lacks, or a security module forbids it; run "
           "timetrace with sudo";
}

int tt_proc_explain_refusal(const struct tt_proc *proc, int code) {
    if (code == ESRCH || code == ENOENT)
        return has_exited(proc);
    if (code != EACCES && code != EPERM)
        return tt_error(code, "cannot reach the memory of process %d: %s", (int)proc->pid,
                        tt_error_text(code));
    return tt_error(code,
                    "ptrace rules close the memory of process %d: %s. A process started with "
                    "TIMETRACE_LIVE=/dev/shm/ has a file that needs no such right",
                    (int)proc->pid, remedy(proc));
}

/* Reading a device's memory can have effects. */
static bool is_file(const char *path) {
    return path[0] == '/' && (strncmp(path, "/dev/", 5) != 0 || strncmp(path, "/dev/shm/", 9) == 0) &&
           strncmp(path, "/sys/", 5) != 0;
}

static enum tt_region_kind kind_of(const char *access, uint64_t offset, const char *path) {
    if (!*path)
        return strncmp(access, "rw", 2) == 0 && access[3] == 'p' ? TT_REGION_PRIVATE : TT_REGION_OTHER;
    if (offset || !is_file(path) || access[0] != 'r')
        return TT_REGION_OTHER;
    return access[3] == 'p' ? TT_REGION_MODULE : access[1] == 'w' ? TT_REGION_SHARED : TT_REGION_OTHER;
}

/* "START-END ACCESS OFFSET DEVICE INODE PATH" */
static int add_region(struct tt_memory *memory, char *line) {
    struct tt_region region = {0};
    char *next = line;
    line[strcspn(line, "\n")] = '\0';
    region.offset = region.start = strtoull(next, &next, 16);
    region.end = *next ? strtoull(next + 1, &next, 16) : 0;
    region.size = region.end - region.start;
    if (strlen(next) < sizeof " rwxp")
        return 0;
    const char *access = next + 1;
    uint64_t offset = strtoull(access + 4, &next, 16);
    next += strspn(next, " ");
    region.inode = strtoull(next + strcspn(next, " "), &next, 10);
    const char *path = next + strspn(next, " ");
    region.kind = kind_of(access, offset, path);
    if (!tt_array_reserve(&memory->regions, memory->regions.count + 1) ||
        (region.kind == TT_REGION_SHARED && !(region.path = strdup(path))))
        return tt_error_no_memory();
    memory->regions.items[memory->regions.count++] = region;
    return 0;
}

int tt_proc_list_regions(const struct tt_proc *proc, struct tt_memory *memory) {
    tt_memory_forget_regions(memory);
    FILE *stream = open_text(proc->folder, "maps");
    if (!stream)
        return tt_proc_explain_refusal(proc, errno);
    char *line = NULL;
    int status = 0;
    for (size_t size = 0; !status && getline(&line, &size, stream) > 0;)
        status = add_region(memory, line);
    free(line);
    fclose(stream);
    return status || memory->regions.count ? status : has_exited(proc);
}

static int open_if_same(int folder, const char *path, const struct tt_region *region) {
    struct stat file;
    bool is_same =
        fstatat(folder, path, &file, 0) == 0 && S_ISREG(file.st_mode) && file.st_ino == region->inode;
    return is_same ? openat(folder, path, O_RDONLY | O_CLOEXEC | O_NONBLOCK | O_NOCTTY) : -1;
}

/* The path is from our root if the file is under it, and else from the process's. Only map_files reaches a
 * file that was removed, and only with privileges. */
int tt_proc_open_file(const struct tt_proc *proc, const struct tt_region *region) {
    char path[PATH_MAX + sizeof "root"];
    snprintf(path, sizeof path, "root%s", region->path);
    int fd = open_if_same(proc->folder, path, region);
    fd = fd >= 0 ? fd : open_if_same(AT_FDCWD, region->path, region);
    snprintf(path, sizeof path, "map_files/%" PRIx64 "-%" PRIx64, region->start, region->end);
    return fd >= 0 ? fd : open_if_same(proc->folder, path, region);
}

void tt_proc_close(struct tt_proc *proc) {
    if (proc->folder >= 0)
        close(proc->folder);
}
