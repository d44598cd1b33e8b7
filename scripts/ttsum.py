#!/usr/bin/env python3
"""Summarizes time traces in the tables of PerfUtils' ttsum.py. `timetrace summary` says more."""
from __future__ import annotations

import argparse
import collections
import contextlib
import itertools
import os
import re
import shutil
import signal
import subprocess
import sys
import tempfile
from typing import IO, Iterable, Iterator, NamedTuple, Sequence

NOTE = re.compile(r"# (thread|gap|kept|recent|lost|counters)(?: (\[[^]]*\]))?")
SPAN_END = re.compile(r"end .* \(-?[0-9]+\.[0-9] ns\)")
DIGITS = re.compile("[0-9]+")
PLAIN_EVENT = re.compile(r"^ *(-?[0-9]{1,16}\.[0-9]) ns \(\+ *(-?[0-9]{1,16}\.[0-9]) ns\): (.*)", re.MULTILINE)
HEADER_AT_END = re.compile(r"CYCLES_PER_SECOND [0-9.]+$")
# What only `timetrace print` can deal with: a damaged or foreign event or a note, and characters to escape.
NOT_PLAIN = re.compile(r"\(\+|[nu]s\)|^ *-?[0-9]+\.[0-9 ns(]*\Z|^# (thread|gap|kept|recent|counters)|cpu_khz:",
                       re.MULTILINE)
UNSAFE = re.compile("[\0-\x08\x0b-\x1f\x7f-\x9f\ufeff\ufffd]")
HALF_LINE_LIMIT = 1 << 19


class Event(NamedTuple):
    time: float
    delta: float | None
    message: str
    follows_gap: bool  # it starts a trace, or history is missing before it


def find_timetrace() -> str:
    here = os.path.dirname(os.path.realpath(__file__))
    folders = [here] + ([f"{here}/../build", f"{here}/../bin"] if here.endswith("/scripts") else [])
    return (shutil.which("timetrace", path=os.pathsep.join(folders + os.get_exec_path()))
            or sys.exit(f"ttsum.py: the timetrace command is neither near {here} nor on PATH; run make"))


def parse(lines: Iterable[str]) -> Iterator[Event]:
    """The events in the output of `timetrace print`, without tags, counters or kept intervals."""
    tags: set[str | None] = set()
    kept: set[str | None] = set()
    follows_gap, has_counters = True, False
    for line in lines:
        figures, is_event, message = line.rstrip("\n").partition(" ns): ")
        if is_event and line[0] != "#":
            tag = message[:message.find("]") + 1] if tags else None
            message = message[len(tag) + 1:] if tag else message
            time, delta = figures.split(" ns (+")
            if tag not in kept:
                yield Event(float(time), None if follows_gap else float(delta),
                            message.partition("\t")[0] if has_counters else message, follows_gap)
            follows_gap = False
        elif note := NOTE.match(line):
            word, tag = note.groups()
            follows_gap |= word == "gap"
            has_counters |= word == "counters"
            if word in ("thread", "kept"):
                (tags if word == "thread" else kept).add(tag)
            elif word in ("gap", "recent"):
                kept.discard(tag)
            elif word == "lost":
                sys.stderr.write("ttsum.py:" + line[1:])


def is_plain(file: IO[bytes], copy: IO[bytes] | None) -> bool:
    """Whether it is a clean trace in PerfUtils' layout. It stops reading as soon as it is not."""
    has_events = False
    while block := file.read(HALF_LINE_LIMIT):
        rest_of_line = file.readline(HALF_LINE_LIMIT)
        if copy:
            copy.write(block + rest_of_line)
        text = (block + rest_of_line).decode(errors="replace").replace("\r\n", "\n")
        others, events = PLAIN_EVENT.subn("", text)
        if len(rest_of_line) == HALF_LINE_LIMIT or UNSAFE.search(text) or NOT_PLAIN.search(others):
            return False
        has_events |= events > 0
    return has_events


def parse_plain(file: IO[bytes]) -> Iterator[Event]:
    """The deltas are the file's own, which can be 0.1 ns from those that `timetrace print` works out from the
    rounded times."""
    follows_header, previous = True, 0.0
    lines, later_lines = itertools.tee(file)
    for raw, following in itertools.zip_longest(lines, itertools.islice(later_lines, 1, None), fillvalue=b""):
        line = raw.decode(errors="replace").rstrip("\r\n")
        if event := PLAIN_EVENT.match(line):
            time, delta = float(event[1]), float(event[2])
            starts = follows_header or time < previous and delta >= 0
            # After getTrace(), the next trace's header is on the last event's line.
            message = HEADER_AT_END.sub("", event[3]) if following.startswith(b"START_CYCLES") else event[3]
            yield Event(time, None if starts and time == 0 else delta, message, starts)
            follows_header, previous = False, time
        elif line.startswith("# lost:"):
            print("ttsum.py:" + line[1:], file=sys.stderr)
        else:
            follows_header |= "START_CYCLES" in line


def read_printed(path: str, pieces: Sequence[IO[bytes]] = ()) -> Iterator[Event]:
    """`pieces` make up the input, if `path` is "-"."""
    with subprocess.Popen([find_timetrace(), "print", "--", path], stdout=subprocess.PIPE,
                          stdin=subprocess.PIPE if pieces else None) as printer:
        if printer.stdin:
            # The command prints nothing before it has all its input, and stops reading what is no trace.
            signal.signal(signal.SIGPIPE, signal.SIG_IGN)
            with contextlib.suppress(BrokenPipeError), printer.stdin:
                for piece in pieces:
                    shutil.copyfileobj(piece, printer.stdin)
            signal.signal(signal.SIGPIPE, signal.SIG_DFL)
        yield from parse(line.decode() for line in printer.stdout or ())
    if printer.returncode:
        sys.exit(2)


def read_events(path: str) -> Iterator[Event]:
    if path != "-" and (os.path.isdir(path) or not os.access(path, os.R_OK)):
        yield from read_printed(path)  # for its error
    elif path != "-" and os.path.isfile(path) and not path.startswith(("/dev/", "/proc/")):
        with open(path, "rb") as file:
            plain = is_plain(file, None)
            file.seek(0)
            yield from parse_plain(file) if plain else read_printed(path)
    else:
        with open(0 if path == "-" else path, "rb", closefd=path != "-") as file, tempfile.TemporaryFile() as copy:
            plain = is_plain(file, copy)
            copy.seek(0)
            yield from parse_plain(copy) if plain else read_printed("-", [copy, file])


def median(values: list[float]) -> float:
    return sorted(values)[len(values) // 2]


def spread(values: list[float]) -> list[float]:
    # The order of the additions can decide the average's last digit.
    return [median(values), min(values), max(values), sum(sorted(values)) / len(values)]


def print_table(rows: list[tuple[str, list[float], int]], columns: str, above: str = "") -> None:
    width = max((len(name) for name, _, _ in rows), default=0)
    titles = " " + "".join(f"{column:>9}" for column in columns.split()) + "   Count"
    if above:
        print(" " * width + above)
    print("Event".ljust(width) + titles)
    print("-" * (width + len(titles)))
    for name, figures, count in rows:
        print(name.ljust(width), "", *(f"{figure:8.1f}" for figure in figures), f"{count:7}")


def name_of(event: Event, options: argparse.Namespace) -> str:
    return event.message if options.numbers else DIGITS.sub("?", event.message)


def summarize_steps(events: Iterable[Event], options: argparse.Namespace) -> None:
    deltas = collections.defaultdict(list)
    for event in events:
        if event.delta is not None:
            deltas[name_of(event, options)].append(event.delta)
    rows = [(name, spread(values), len(values)) for name, values in deltas.items()]
    print_table(sorted(rows, key=lambda row: -row[1][0]), "Median Min Max Average")


def is_start(event: Event, name: str, text: str) -> bool:
    """A span's end repeats its name, and must not start the count again."""
    if SPAN_END.fullmatch(event.message):
        return name.startswith(text) or event.message.startswith(text)
    return text in name or text in event.message


def summarize_from(events: Iterable[Event], options: argparse.Namespace) -> None:
    times, deltas = collections.defaultdict(list), collections.defaultdict(list)
    seen: collections.Counter[str] = collections.Counter()
    repeats: dict[str, list[str]] = collections.defaultdict(list)
    start = None
    for event in events:
        name = name_of(event, options)
        if is_start(event, name, options.start):
            start = event.time
            seen.clear()
        elif event.follows_gap:
            start = None
        if start is not None:
            seen[name] += 1
            row = f"{name} (#{seen[name]})" if seen[name] > 1 else name
            if row not in times:
                repeats[name].append(row)
            times[row].append(event.time - start)
            deltas[row].append(event.delta or 0.0)
    if not times:
        print(f'ttsum.py: no event contains "{options.start}"', file=sys.stderr)
        sys.exit(2)
    # Where medians tie, a message's repeats stay together.
    names = sorted((row for rows in repeats.values() for row in rows), key=lambda row: median(times[row]))
    if options.alt:
        print_table([(name, spread(times[name]) + [median(deltas[name])], len(times[name]))
                     for name in names],
                    "Median Min Max Average Delta")
    else:
        print_table([(name, [median(times[name])] + spread(deltas[name]), len(times[name]))
                     for name in names],
                    "Median Median Min Max Average", "     Cum.    " + "Delta".center(41, "-"))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__,
                                     epilog="example: ttsum.py -f 'start request' trace.txt")
    parser.add_argument("-f", "--from", dest="start", metavar="TEXT",
                        help="count times from the last event that contains TEXT")
    parser.add_argument("-a", "--alt", action="store_true",
                        help="with -f, show the spread of the cumulative times instead of the deltas'")
    parser.add_argument("-n", "--numbers", action="store_true", help="do not mask the digits in messages")
    parser.add_argument("files", nargs="+", metavar="FILE", help="any trace that timetrace reads; - is stdin")
    options = parser.parse_intermixed_args()
    for quiet_end in signal.SIGPIPE, signal.SIGINT:
        signal.signal(quiet_end, signal.SIG_DFL)
    try:
        with open(1, "w", encoding="utf-8", closefd=False) as output, contextlib.redirect_stdout(output):
            events = (event for path in options.files for event in read_events(path))
            (summarize_from if options.start else summarize_steps)(events, options)
    except OSError as error:
        print(f"ttsum.py: {error.filename or 'cannot write to stdout'}: {error.strerror}", file=sys.stderr)
        sys.exit(2)


if __name__ == "__main__":
    main()
