#include "launch/child.h"

#include <fcntl.h>
#include <string.h>
#include <sys/prctl.h>
#include <sys/signalfd.h>
#include <sys/wait.h>
#include <unistd.h>

#include "base/array.h"
#include "base/error.h"
#include "cpu/set.h"

enum { CANNOT_RUN = 126, NOT_FOUND = 127, KILLED = 128 };

static const int stopping_signals[] = {SIGHUP, SIGINT, SIGQUIT, SIGTERM};
static const int other_signals[] = {SIGUSR1, SIGUSR2, SIGALRM,  SIGVTALRM, SIGPROF,
                                    SIGABRT, SIGPWR,  SIGWINCH, SIGCHLD};

void tt_child_guard_descriptors(void) {
    int fd;
    do
        fd = open("/dev/null", O_RDWR | O_CLOEXEC);
    while (fd >= 0 && fd <= STDERR_FILENO);
    if (fd >= 0)
        close(fd);
}

int tt_child_pin(struct tt_child *child, const char *list) {
    TimeTraceCpuSet own, siblings;
    int status = TimeTraceCpu_save(&own);
    status = status ? status : TimeTraceCpu_pinList(list);
    status = status ? status : TimeTraceCpu_save(&child->cpus);
    if (status)
        return status;
    child->is_pinned = true;
    TimeTraceCpuSet other_cpus = own;
    tt_cpu_set_drop(&other_cpus, &child->cpus);
    TimeTraceCpuSet other_cores = other_cpus;
    TT_EACH_CPU(cpu, &child->cpus)
        if (TimeTraceCpu_siblings(cpu, &siblings) == 0)
            tt_cpu_set_drop(&other_cores, &siblings);
    return TimeTraceCpu_restore(TimeTraceCpuSet_count(&other_cores)  ? &other_cores
                                : TimeTraceCpuSet_count(&other_cpus) ? &other_cpus
                                                                     : &own);
}

int tt_child_hold_signals(struct tt_child *child) {
    sigset_t held;
    sigemptyset(&held);
    for (size_t i = 0; i < TT_COUNT(stopping_signals); i++)
        sigaddset(&held, stopping_signals[i]);
    for (size_t i = 0; i < TT_COUNT(other_signals); i++)
        sigaddset(&held, other_signals[i]);
    for (int number = SIGRTMIN; number <= SIGRTMAX; number++)
        sigaddset(&held, number);
    child->signals = signalfd(-1, &held, SFD_CLOEXEC | SFD_NONBLOCK);
    if (child->signals < 0)
        return tt_error(errno, "cannot watch for signals: %s", tt_error_text(errno));
    /* These are about our own files and leases, and must not end us. */
    sigaddset(&held, SIGPIPE);
    sigaddset(&held, SIGXFSZ);
    sigaddset(&held, SIGIO);
    sigprocmask(SIG_BLOCK, &held, &child->inherited_mask);
    /* While SIGCHLD is ignored, the kernel throws exit statuses away. */
    child->ignored_children = signal(SIGCHLD, SIG_DFL) == SIG_IGN;
    return 0;
}

static _Noreturn void become_command(const struct tt_child *child, char **command, int report) {
    if (child->ignored_children)
        signal(SIGCHLD, SIG_IGN);
    int error = child->is_pinned ? -TimeTraceCpu_restore(&child->cpus) : 0;
    sigprocmask(SIG_SETMASK, &child->inherited_mask, NULL);
    if (!error) {
        execvp(command[0], command);
        error = errno;
    }
    (void)!write(report, &error, sizeof error);
    _exit(CANNOT_RUN);
}

/* So that the other end of a pipe sees it close when the command closes it. */
static void give_up_stdin_and_stdout(void) {
    int null = open("/dev/null", O_RDWR | O_CLOEXEC);
    if (null < 0)
        return;
    dup2(null, STDIN_FILENO);
    dup2(null, STDOUT_FILENO);
    close(null);
}

static int cannot_run(struct tt_child *child, const char *name, int error) {
    bool is_path = strchr(name, '/'), exists = access(name, F_OK) == 0;
    child->exit_status = error == ENOENT ? NOT_FOUND : CANNOT_RUN;
    if (error == ENOENT && exists && !is_path)
        return tt_error(error, "cannot run \"%s\": it is not on PATH; write ./%s", name, name);
    return tt_error(error, "cannot run \"%s\": %s", name,
                    error != ENOENT     ? tt_error_text(error)
                    : exists            ? "its interpreter or dynamic loader is missing"
                    : is_path           ? "there is no such file"
                    : strchr(name, ' ') ? "it is not on PATH; give each argument as a word of its own"
                                        : "it is not on PATH");
}

int tt_child_start(struct tt_child *child, char **command) {
    int report[2], error = 0;
    /* Orphans come to us, so that we know when the last has ended. */
    prctl(PR_SET_CHILD_SUBREAPER, 1L, 0L, 0L, 0L);
    if (pipe2(report, O_CLOEXEC))
        return cannot_run(child, command[0], errno);
    child->pid = fork();
    if (child->pid == 0)
        become_command(child, command, report[1]);
    if (child->pid < 0)
        error = errno;
    close(report[1]);
    if (!error && read(report[0], &error, sizeof error) > 0)
        waitpid(child->pid, NULL, 0);
    close(report[0]);
    if (error)
        return cannot_run(child, command[0], error);
    give_up_stdin_and_stdout();
    return 0;
}

/* A terminal signals its whole foreground group, except that a hangup goes to the session's leader alone. */
static bool has_reached_child(const struct tt_child *child, const struct signalfd_siginfo *info) {
    if (info->ssi_code != SI_KERNEL || getpgid(child->pid) != getpgrp())
        return false;
    return info->ssi_signo == SIGHUP
               ? getsid(0) != getpid()
               : info->ssi_signo == SIGINT || info->ssi_signo == SIGQUIT || info->ssi_signo == SIGWINCH;
}

static void take_signal(struct tt_child *child, const struct signalfd_siginfo *info) {
    int number = (int)info->ssi_signo;
    struct sigaction action;
    bool is_stopping = false;
    for (size_t i = 0; i < TT_COUNT(stopping_signals); i++)
        is_stopping |= number == stopping_signals[i];
    /* Under nohup a hangup stops nothing. */
    if (is_stopping && sigaction(number, NULL, &action) == 0 && action.sa_handler != SIG_IGN) {
        child->was_told_to_stop = true;
        child->was_told_after_end = child->has_ended;
    }
    /* Some servers signal their parent when they are ready, and would die of the echo. */
    bool is_message = number == SIGCHLD || (!is_stopping && (pid_t)info->ssi_pid == child->pid);
    if (!is_message && !child->has_ended && !has_reached_child(child, info))
        kill(child->pid, number);
}

void tt_child_attend(struct tt_child *child) {
    struct signalfd_siginfo info;
    while (read(child->signals, &info, sizeof info) == sizeof info)
        take_signal(child, &info);
    int status;
    pid_t pid;
    while ((pid = waitpid(-1, &status, WNOHANG)) > 0) {
        if (pid != child->pid || child->has_ended)
            continue;
        child->has_ended = true;
        child->fatal_signal = WIFSIGNALED(status) ? WTERMSIG(status) : 0;
        child->exit_status = child->fatal_signal ? KILLED + child->fatal_signal : WEXITSTATUS(status);
    }
    child->has_descendants = pid == 0;
}
