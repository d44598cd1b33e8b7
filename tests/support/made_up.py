"""Writes .ttrace files of made-up hosts, so that a test sets every time and every clock."""
import re
import struct

KINDS = {"point": 0, "span": 1, "begin": 4, "end": 5, "enter": 6, "leave": 7, "scope": 8}
WAIT_KINDS = ("lock", "condition", "join", "sleep", "io", "poll")
WAIT_FLAGS = ("idle", "unfinished", "has_others", "kept")
RECORD, WORDS, WALL_NS = 1 << 31, 1008, 1_700_000_000 * 10**9


def block(kind, process, content, sequence=1, flags=0, thread=0, opened=0):
    header = struct.pack("<QIIIIQQ6I", sequence, len(content) // 4, 0, kind, flags, process, opened, thread,
                         thread and process % 10**6 + thread, 0, 0, 0, 0)
    return (header + content).ljust(4096, b"\0")


def record(tag, content):
    content += b"\0" * (-len(content) % 4)
    return struct.pack("<I", tag | (1 + len(content) // 4) << 20) + content


class Process:
    """Its clock is `offset` nanoseconds ahead at the true time 0, and gains `drift` of each nanosecond."""

    count = 0

    def __init__(self, host="here", offset=0, drift=0.0):
        Process.count += 1
        self.host, self.offset, self.drift, self.pid = host, offset, drift, Process.count * 100
        self.sites, self.threads, self.names = {}, {}, {}
        self.texts, self.stacks, self.flags, self.records = {}, {}, 0, []
        self.wait_sites = {}

    def add(self, time, kind, text="", id=None, argument=None, thread=1):
        """`kind` is one of KINDS, or "close" for the end of a span."""
        site = 1 if kind == "close" else self.sites.setdefault((kind, text, argument is not None), len(self.sites) + 2)
        content = b"".join(struct.pack("<Q", number) for number in (id, argument) if number is not None)
        self.threads.setdefault(thread, []).append((self.ticks(time), site, content))
        return self

    def name_thread(self, thread, name):
        self.names[thread] = record(RECORD | 2, name.encode() + b"\0")
        return self

    def close_scope(self, time, text, thread=1):
        site = self.sites["scope", text, False]
        begin = [ticks for ticks, other, _ in self.threads[thread] if other == site][-1]
        ticks, _, _ = self.add(time, "close", thread=thread).threads[thread].pop()
        self.threads[thread].append((ticks, 1, struct.pack("<I", (begin + (2 << 20 | site) * 0x9e3779b1) % 2**32)))
        return self

    def text(self, text):
        """The number of a text in the catalog."""
        if text and text not in self.texts:
            self.texts[text] = len(self.texts) + 1
            self.records.append(record(RECORD | 37, struct.pack("<I", self.texts[text]) + text.encode() + b"\0"))
        return self.texts.get(text, 0)

    def stack(self, frames):
        """The number of a stack, outermost first. A frame is "name", "name@file:line" or "module!name"; it is
        the system's if its module starts with "libc"."""
        number = 0
        for frame in frames:
            if (number, frame) not in self.stacks:
                self.stacks[number, frame] = len(self.stacks) + 1
                module, name, file, line = re.fullmatch(r"(?s)(?:([\w.-]+)!)?(.*?)(?:@(.*):(\d+))?", frame).groups("")
                self.records.append(record(RECORD | 38, struct.pack(
                    "<7I", len(self.stacks), number, self.text(name), self.text(module or "made-up"), self.text(file),
                    int(line or 0), module.startswith("libc"))))
            number = self.stacks[number, frame]
        return number

    def ticks(self, time):
        return 10**12 + round(time * (1 + self.drift))

    def layer(self, time, kind, content, thread=1):
        """Any record that starts with its ticks."""
        self.threads.setdefault(thread, []).append((self.ticks(time), RECORD | kind, content))
        return self

    def sample(self, time, frames, duration=10**6, thread=1):
        self.flags |= 1 << 8
        return self.layer(time, 10, struct.pack("<2I", duration, self.stack(frames)), thread)

    def off_cpu(self, time, duration, is_preempted=False, thread=1):
        self.flags |= 64
        return self.layer(time, 9, struct.pack("<QI", self.ticks(time + duration), is_preempted), thread)

    def wait(self, time, duration, kind, call, frames=(), object="", other=None, flags=(), thread=1, aftermath=0):
        """`kind` is one of WAIT_KINDS, `other` the number of a thread, and `flags` some of WAIT_FLAGS."""
        self.flags |= 1 << 10
        key = kind, call, tuple(frames)
        if key not in self.wait_sites:
            site = self.wait_sites[key] = len(self.wait_sites) + 1
            self.records += [record(RECORD | 43, struct.pack("<2I32s", site, WAIT_KINDS.index(kind), call.encode())),
                             record(RECORD | 44, struct.pack("<2I", site, self.stack(frames)))]
        if other:
            self.records.append(record(RECORD | 46, struct.pack("<2I", self.pid + other, 0)))
        content = struct.pack("<2Q3I", self.ticks(time + duration), 0, self.wait_sites[key],
                              self.pid + other if other else 0,
                              sum(1 << WAIT_FLAGS.index(flag) for flag in flags) | aftermath << 8)
        return self.layer(time, 13, content + object.encode() + b"\0", thread)

    def turn(self, time, duration, is_kept=False, thread=1):
        """Of an event loop. Add it before any layer that starts at the same time."""
        self.flags |= 1 << 10
        self.layer(time, 14, struct.pack("<I", 1 | 2 * is_kept), thread)
        return self.layer(time + duration, 14, struct.pack("<I", 2 * is_kept), thread)

    def lapse(self, source, start, end):
        """The "switches", "samples" or "waits" of that time were dropped."""
        number = ("switches", "samples", "waits").index(source)
        self.records.append(record(RECORD | 40, struct.pack("<I2Q", number, self.ticks(start), self.ticks(end))))
        return self

    def event_blocks(self, process, thread):
        parts = []
        for ticks, site, content in sorted(self.threads[thread], key=lambda event: event[0]):
            event = record(1 << 31 | 1, struct.pack("<I", ticks >> 32))
            event += record(site, struct.pack("<Q", ticks)[:8 if site & RECORD else 4] + content)
            if not parts or len(parts[-1][1]) + len(event) > 4 * WORDS:
                parts.append([ticks, self.names.get(thread, b"")])
            parts[-1][1] += event
        return [block(1, process, content, place + 1, 2 | (place == 0), thread, opened)
                for place, (opened, content) in enumerate(parts)]

    def save(self, path):
        """As a live file, which needs no checksums."""
        process, host = 10**19 + self.pid, self.host.encode()
        info = struct.pack("<4IQd40s24s72s72s72s", self.pid, self.flags, 0, len(self.threads), 0, 1e9,
                           b"boot of " + host, b"made-up", host, b"", b"")
        catalog = record(1 << 31 | 33, struct.pack("<3Q", 10**12, 10**12, WALL_NS + self.offset))
        for (kind, text, has_argument), number in self.sites.items():
            catalog += record(1 << 31 | 32, struct.pack("<4I", number, KINDS[kind], 4 * has_argument, number) +
                              text.encode().ljust(len(text) // 4 * 4 + 4, b"\0") + b"made_up.c\0")
        catalogs = [catalog]
        for more in self.records:
            if len(catalogs[-1]) + len(more) > 4 * WORDS:
                catalogs.append(b"")
            catalogs[-1] += more
        blocks = [block(2, process, info)] + [block(3, process, catalog) for catalog in catalogs]
        for thread in self.threads:
            blocks += self.event_blocks(process, thread)
        header = b"\x89TTRACE\n" + struct.pack("<I4sI", 2, b"LIVE", len(blocks) + 1)
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(header.ljust(4096, b"\0") + b"".join(blocks))
        return path
