# shellcheck shell=sh source=tests/guest/check.sh
# --pid and `sites` under each of Yama's rules, in a container, and a core from the kernel.
. /opt/check.sh

as_nobody() {
    su nobody -c "PATH=$PATH $*"
}

# Prints the pid.
start() {
    as_nobody "$* ticker 2>/dev/null & echo \$!"
}

plain=$(start) live=$(start TIMETRACE_LIVE=/dev/shm/)
sysctl -q kernel.yama.ptrace_scope=0
gives 0 "tock 0" as_nobody timetrace print --pid "$plain"
gives 0 "off" as_nobody timetrace sites --pid "$plain" --off "'tock*'"
gives 0 "switched to -tock*" as_nobody timetrace print --pid "$plain"
gives 2 "it is another user's" as_nobody timetrace print --pid 1

sysctl -q kernel.yama.ptrace_scope=1
gives 2 "sudo sysctl kernel.yama.ptrace_scope=0" as_nobody timetrace print --pid "$plain"
gives 0 "tock 0" timetrace print --pid "$plain"
gives 0 "off" as_nobody timetrace sites --pid "$live" --off "'tock*'"
gives 0 "switched to -tock*" as_nobody timetrace print --pid "$live"

sysctl -q kernel.yama.ptrace_scope=3
gives 2 "ptrace_scope is 3" timetrace print --pid "$plain"

# Its live file is on a file system that only the container has.
unshare -m -p -f sh -c 'mount -t tmpfs none /dev/shm && TIMETRACE_LIVE=/dev/shm/ exec ticker' >/dev/null &
for _ in $(seq 100); do
    inside=$(pidof ticker | tr ' ' '\n' | grep -vx -e "$plain" -e "$live") &&
        timetrace print --pid "$inside" >/dev/null 2>&1 && break
    sleep 0.1
done
gives 0 "knows itself as process 1" timetrace print --pid "$inside"

# shellcheck disable=SC3045 # busybox has it
ulimit -c unlimited
timeout -s ABRT 1 ticker || true
gives 0 "tock 0" timetrace print core
