"""Builds traces whose every time and figure is known, through programs/scripted.c. Times are nanoseconds."""
import pathlib
import struct
import subprocess

import harness

POINT, BEGIN, END, VALUE, OFF_CPU, SAMPLE, WAIT, BEGIN_REQUEST, END_REQUEST, ENTER, LEAVE = range(11)
OVERWRITTEN = 1
KEPT, PREEMPTED, HAS_KEY = 2, 16, 128
LOSS = 1
FIRST_TICKS = 10**12

# Text that each format has a way to get wrong, and how it should read on one line. It fits a thread's name.
HOSTILE = b'=cmd()|"a",\'b\';\\ </script><img src=x>&amp;\n\x1b[2J\xff\xc3\xa9'
HOSTILE_LINE = '=cmd()|"a",\'b\';\\ </script><img src=x>&amp;\\n\\x1b[2J\\xffé'


class Pointer(int):
    pass


class Uncut(bytes):
    """A string that is stored whole, as only a forged file would have it."""


def as_bytes(text):
    return text.encode() if isinstance(text, str) else text


def pack(argument):
    """Returns the argument's tt_type and its bytes."""
    if isinstance(argument, (str, bytes)):
        text = as_bytes(argument)
        kept = text if isinstance(text, Uncut) else text[:255]
        packed = struct.pack("<H", len(kept) | (0x4000 if kept != text else 0)) + kept
        return 7, packed + bytes(-len(packed) % 4)
    if isinstance(argument, float):
        return 5, struct.pack("<d", argument)
    if isinstance(argument, Pointer):
        return 6, struct.pack("<Q", argument)
    if -2**31 <= argument < 2**31:
        return 1, struct.pack("<i", argument)
    return (3, struct.pack("<q", argument)) if argument < 2**63 else (4, struct.pack("<Q", argument))


class Script:
    """It starts with process 0 and its thread 0, which events are on unless they say otherwise."""

    def __init__(self, name="server", host="alpha", thread="main", counters=(), has_switches=False):
        self.lines, self.sites, self.counts = [], {}, {}
        self.thread(self.process(100, name, host, has_switches), 100, thread)
        for label in counters:
            self.add("counter", label)

    def add(self, word, *fields):
        words = [str(field) if isinstance(field, int) else "x" + as_bytes(field).hex() for field in fields]
        self.lines.append(" ".join([word] + words) + "\n")
        self.counts[word] = self.counts.get(word, 0) + 1
        return self.counts[word] - 1

    def process(self, pid, name, host, has_switches=False):
        return self.add("process", pid, name, host, int(has_switches))

    def thread(self, process, tid, name):
        return self.add("thread", process, tid, name)

    def note(self, kind, text):
        self.add("note", kind, text)

    def event(self, kind, time, text="", *arguments, thread=0, file="", line=0, gap=0, flags=0, overhead=0,
              duration=0, counts=(), key=0, is_scope=False):
        packed = [pack(argument) for argument in arguments]
        site = (kind, sum(code << 4 * i for i, (code, _) in enumerate(packed)), text, file, line, int(is_scope))
        if site not in self.sites:
            self.sites[site] = self.add("site", *site)
        self.add("event", thread, self.sites[site], FIRST_TICKS + time, gap, flags, overhead, duration, key,
                 b"".join(data for _, data in packed), *counts)

    def point(self, *arguments, **options):
        self.event(POINT, *arguments, **options)

    def begin(self, *arguments, **options):
        self.event(BEGIN, *arguments, **options)

    def end(self, time, **options):
        self.event(END, time, **options)

    def scope(self, *arguments, **options):
        """Returns the key to give to end_scope()."""
        key = len(self.lines)
        self.event(BEGIN, *arguments, key=key, is_scope=True, **options)
        return key

    def end_scope(self, time, key, **options):
        self.event(END, time, key=key, flags=HAS_KEY, **options)

    def begin_request(self, time, request, *arguments, **options):
        self.event(BEGIN_REQUEST, time, *arguments, key=request, **options)

    def end_request(self, time, request, **options):
        self.event(END_REQUEST, time, key=request, **options)

    def enter(self, time, request, **options):
        self.event(ENTER, time, key=request, **options)

    def leave(self, time, **options):
        self.event(LEAVE, time, **options)

    def value(self, *arguments, **options):
        self.event(VALUE, *arguments, **options)

    def off_cpu(self, time, duration, **options):
        self.event(OFF_CPU, time, duration=duration, **options)

    def save(self, folder):
        path = pathlib.Path(folder) / "scripted.ttrace"
        with open(path, "wb") as file:
            subprocess.run(harness.built("tests/tool/export/programs/scripted"), stdout=file, check=True,
                           input="".join(self.lines).encode())
        return path


def hostile():
    """HOSTILE wherever a trace can hold text."""
    script = Script(name=HOSTILE, host=HOSTILE, thread=HOSTILE, counters=[HOSTILE])
    for request in range(10):
        script.begin(1000 * request, HOSTILE, file=HOSTILE, line=1, counts=[1])
        script.point(1000 * request + 10 * request, "%s", HOSTILE, counts=[2])
        script.value(1000 * request + 200, HOSTILE, -5, counts=[3])
        script.end(1000 * request + 300 + request, counts=[4])
    return script


def handed_over():
    """Two requests overlap on their way from a loop to a worker and back, and a third comes after them."""
    script = Script()
    worker = script.thread(0, 101, "worker")
    script.begin_request(0, 0, "get %d", 7)
    key = script.scope(5, "fetch")
    script.leave(10)
    script.begin_request(20, 2**63, "get %d", 8)
    script.leave(30)
    script.enter(40, 0, thread=worker)
    script.point(45, "found", thread=worker)
    script.end_scope(50, key, thread=worker)
    script.enter(60, 2**63, thread=worker)
    script.end_request(70, 2**63, thread=worker)
    script.end_request(80, 0)
    script.begin_request(90, 3, "get %d", 9)
    script.end_request(95, 3)
    return script
