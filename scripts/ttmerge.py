#!/usr/bin/env python3
"""Merges time traces of one machine into one text trace, as PerfUtils' ttmerge.py does."""
from __future__ import annotations

import argparse
import heapq
import os
import re
import shutil
import subprocess
import sys
import tempfile
from typing import Iterator, NamedTuple

EVENT = re.compile(rb" *(-?[0-9]+\.[0-9]) ns \(\+[^)]*\): (.*)")
TAGGED_NOTE = re.compile(rb"(# (?:thread|gap|overhead|kept|recent))(?: \[[^]]*\])?(.*)")
ROUNDING_NS = 0.15
PLAIN_HEADER = re.compile(r"(CYCLES_PER_SECOND) ([1-9][0-9]{0,14}(?:\.[0-9]*)?)\n|(START_CYCLES) ([0-9]{1,19})\n")
PLAIN_EVENT = re.compile(r" *([0-9]{1,16}\.[0-9]) ns \(\+ *[0-9]+\.[0-9] ns\): (.*)\n?")
# What only `timetrace print` can deal with: a damaged or foreign event, a note or a second header, and
# characters to escape.
NOT_PLAIN = re.compile(r"\(\+|[nu]s\)|^ *-?[0-9]+\.[0-9 ns(]*\Z|^# |cpu_khz:|CYCLES")
UNSAFE = re.compile("[\0-\x08\x0b-\x1f\x7f-\x9f\ufeff\ufffd]")
LINE_LIMIT = 1 << 20
RATE_TOLERANCE = 1e-3


class Start(NamedTuple):
    header_ticks: int
    ticks_to_event: float
    has_tags: bool


class Plain(NamedTuple):
    """A clean file in PerfUtils' layout that holds one trace, in time order."""
    path: str
    rate: float
    start_ticks: int
    first_time: float


def read_lines(path: str) -> Iterator[str]:
    with open(path, "rb") as file:
        while line := file.readline(LINE_LIMIT):
            yield line.decode(errors="replace").replace("\r\n", "\n") if len(line) < LINE_LIMIT else "\0"


def check_plain(path: str) -> Plain | None:
    if not os.path.isfile(path) or not os.access(path, os.R_OK):
        return None
    header: dict[str, str] = {}
    first_time, last_time = None, 0.0
    for line in read_lines(path):
        if UNSAFE.search(line):
            return None
        if event := PLAIN_EVENT.fullmatch(line):
            if len(header) < 2 or float(event[1]) < last_time:
                return None
            last_time = float(event[1])
            first_time = last_time if first_time is None else first_time
        elif (field := PLAIN_HEADER.fullmatch(line)) and (field[1] or field[3]) not in header:
            header[field[1] or field[3]] = field[2] or field[4]
        elif NOT_PLAIN.search(line):
            return None
    if first_time is None:
        return None
    return Plain(path, float(header["CYCLES_PER_SECOND"]), int(header["START_CYCLES"]), first_time)


def merge_plain(files: list[Plain], keep_old_events: bool) -> Iterator[bytes]:
    """PerfUtils' figures come from doubles that count from tick 0 at the lowest rate, so these do too."""
    rate = min(file.rate for file in files)

    def since_tick_zero(file: Plain, time: float) -> float:
        return time * file.rate / rate + file.start_ticks / rate * 1e9

    def events_of(file: Plain) -> Iterator[tuple[float, str]]:
        for event in filter(None, map(PLAIN_EVENT.fullmatch, read_lines(file.path))):
            yield since_tick_zero(file, float(event[1])), event[2]

    starts = [since_tick_zero(file, file.first_time) for file in files]
    zero = previous = min(starts) if keep_old_events else max(starts)
    yield b"CYCLES_PER_SECOND %f\nSTART_CYCLES %d\n" % (rate, zero / 1e9 * rate)
    for time, message in heapq.merge(*map(events_of, files), key=lambda event: event[0]):
        if time >= zero:
            yield b"%8.1f ns (+%6.1f ns): %s\n" % (time - zero, time - previous, message.encode())
            previous = time


def start_printing(paths: list[str], stderr: int | None = None) -> subprocess.Popen[bytes]:
    beside = os.path.dirname(os.path.realpath(__file__))
    search = [beside, beside + "/../build", beside + "/../bin"] if beside.endswith("/scripts") else [beside]
    command = shutil.which("timetrace", path=":".join([*search, *os.get_exec_path()]))
    if not command:
        sys.exit(f"ttmerge.py: the timetrace command is neither near {beside} nor on PATH; run make")
    return subprocess.Popen([command, "print", "--", *paths], stdout=subprocess.PIPE, stderr=stderr)


def read_header(lines: Iterator[bytes]) -> tuple[float, int]:
    """Ticks a nanosecond, and the ticks at time zero."""
    return float(next(lines, b"- 1").split()[1]) / 1e9, int(next(lines, b"- 0").split()[1])


def find_start(path: str) -> Start | None:
    """None for a trace with no events. The merge itself reports whatever is wrong with it."""
    with start_printing([path], subprocess.DEVNULL) as printer:
        lines = iter(printer.stdout or ())
        rate, ticks = read_header(lines)
        has_tags = False
        for line in lines:
            if event := EVENT.match(line):
                return Start(ticks, float(event[1]) * rate, has_tags)
            has_tags |= line.startswith(b"# thread [")
    return None


def rereadable(path: str, copy: str) -> str:
    if path != "-" and (os.path.isdir(path) or not os.access(path, os.R_OK)
                        or os.path.isfile(path) and not path.startswith(("/dev/", "/proc/"))):
        return path
    with open(0 if path == "-" else path, "rb") as source, open(copy, "wb") as target:
        shutil.copyfileobj(source, target)
    return copy


def merge(lines: Iterator[bytes], starts: list[Start], keep_old_events: bool) -> Iterator[bytes]:
    rate, ticks = read_header(lines)
    latest_start = max(((start.header_ticks - ticks + start.ticks_to_event) / rate for start in starts),
                       default=0)
    # Tags that only tell the files apart would surprise scripts written for PerfUtils.
    keep_tags = any(start.has_tags for start in starts)
    strip_tags = False
    notes: list[bytes] = []
    for_next_event: list[bytes] = []
    zero = previous = None
    for line in lines:
        if event := EVENT.match(line):
            time = float(event[1])
            if zero is None and not keep_old_events and time < latest_start - ROUNDING_NS:
                for_next_event.clear()
                continue
            if zero is None or previous is None:
                zero = previous = time
                yield b"CYCLES_PER_SECOND %f\nSTART_CYCLES %d\n" % (rate * 1e9, ticks + round(time * rate))
                yield from notes
            yield from for_next_event
            for_next_event.clear()
            message = event[2].partition(b"] ")[2] if strip_tags else event[2]
            yield b"%8.1f ns (+%6.1f ns): %s\n" % (time - zero, time - previous, message)
            previous = time
        elif line.startswith(b"# thread [") and not keep_tags:
            strip_tags = True
        elif line.startswith((b"# thread [", b"# lost:", b"# counters:")):
            (notes if zero is None else for_next_event).append(line)
        elif note := TAGGED_NOTE.match(line):
            for_next_event.append(line if keep_tags else note[1] + note[2] + b"\n")
        else:
            sys.stderr.buffer.write(b"ttmerge.py: " + line.partition(b": ")[2])


def write(lines: Iterator[bytes]) -> None:
    try:
        sys.stdout.buffer.writelines(lines)
        sys.stdout.buffer.flush()
    except OSError as error:
        # Or Python would try the write again as it exits.
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        if not isinstance(error, BrokenPipeError):
            print(f"ttmerge.py: {error.filename or 'cannot write to stdout'}: {error.strerror}", file=sys.stderr)
        sys.exit(2)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__,
                                     epilog="example: ttmerge.py -k client.txt server.txt")
    parser.add_argument("-k", "--keepOldEvents", action="store_true",
                        help="start where the earliest file starts, not where the latest does")
    parser.add_argument("files", nargs="+", metavar="FILE", help="any trace that timetrace reads; - is stdin")
    options = parser.parse_intermixed_args()
    with tempfile.TemporaryDirectory() as folder:
        paths = [rereadable(path, f"{folder}/input-{number}") for number, path in enumerate(options.files, 1)]
        plain = [file for file in map(check_plain, paths) if file]
        rates = [file.rate for file in plain]
        if len(plain) == len(paths) and max(rates) / min(rates) < 1 + RATE_TOLERANCE:
            write(merge_plain(plain, options.keepOldEvents))
            return
        starts = [start for start in map(find_start, paths) if start]
        with start_printing(paths) as printer:
            write(merge(iter(printer.stdout or ()), starts, options.keepOldEvents))
    sys.exit(2 if printer.returncode else 0)


if __name__ == "__main__":
    main()
