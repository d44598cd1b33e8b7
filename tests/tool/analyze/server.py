"""A made-up server, with samples, waits and context switches."""
from made_up import Process

US, MS = 10**3, 10**6
LOOP, HELPER, LOGGER = 1, 2, 3


class Server:
    """Each request runs a decoy, and a sample falls every `period` of a thread's CPU time."""

    def __init__(self, period=MS, has_switches=True):
        self.process, self.period, self.now, self.has_switches = Process(), period, MS, has_switches
        self.until_sample = {}
        for thread, name in (LOOP, "loop"), (HELPER, "helper"), (LOGGER, "logger"):
            self.process.name_thread(thread, name)
            if has_switches:
                self.process.off_cpu(0, 1, thread=thread)

    def compute(self, length, *frames, thread=LOOP):
        """Only the loop's own time passes. With no frames, it is the kernel that runs."""
        at = self.until_sample.get(thread, self.period // 2)
        while at < length:
            if frames:
                self.process.sample(self.now + at, ["libc.so.6!start", "main", *frames], self.period, thread)
            at += self.period
        self.until_sample[thread] = at - length
        self.now += length * (thread == LOOP)

    def block(self, length, thread=LOOP, is_preempted=False):
        if self.has_switches:
            self.process.off_cpu(self.now, length, is_preempted, thread)
        self.now += length * (thread == LOOP)

    def wait(self, length, call, caller, object="", other=0, thread=LOOP):
        kind = {"pthread_mutex_lock": "lock", "nanosleep": "sleep"}.get(call, "io")
        self.process.wait(self.now, length, kind, call, ["main", caller], object, other, thread=thread)
        self.block(length, thread)

    def serve(self, cause, count=1000, every=100, decoy=MS):
        for number in range(count):
            self.process.add(self.now, "begin", "get", number)
            self.compute(decoy, "serve", "decoy", "hash")
            if number % every == every // 2:
                cause(self)
            self.process.add(self.now, "end", id=number)
            self.now += 100 * US
        return self


def rebuild(server, length=20 * MS, thread=LOOP):
    server.compute(length, "serve", "rebuild@index.c:7", "hash", thread=thread)


def lock(server, length=20 * MS, object="db_mutex", other=HELPER):
    server.wait(length, "pthread_mutex_lock", "Get@db/db.cc:1121", object, other)
