"""Made-up traces, and the output of `timetrace print` taken apart."""
import re

import harness

HEADER = "CYCLES_PER_SECOND 2500000000.000000\nSTART_CYCLES 5000000000\n"
EVENTS = [(0, "accept 7"), (120.4, "decoded 512 bytes"), (3000120.4, "replied"),
          (3000200, "accept 8"), (3000480, "decoded 96 bytes"), (3002480, "replied")]


def with_deltas(events):
    return [(time, time - before, message) for (time, message),
            (before, _) in zip(events, events[:1] + events)]


def lines(events, prefix=""):
    return "".join(prefix + "%8.1f ns (+%6.1f ns): %s\n" % event for event in with_deltas(events))


def trace(events, start=5000000000, rate=2.5e9):
    return f"CYCLES_PER_SECOND {rate:f}\nSTART_CYCLES {start}\n" + lines(events)


def events_in(text):
    return [(float(time), message) for time, message in re.findall(r"^ *(\S+) ns \(\+.*? ns\): (.*)", text,
                                                                   re.M)]


def without_notes(text):
    return re.sub(r"^#.*\n", "", text, flags=re.M)


class Case(harness.Case):
    maxDiff = None

    def write(self, name, content):
        (self.folder / name).write_bytes(content if isinstance(content, bytes) else content.encode())
        return name

    def print(self, content, *arguments, **options):
        return self.timetrace("print", *arguments, self.write("in.txt", content), **options)
