"""Traces whose answers are known by construction."""
import harness


class Thread:
    """One thread's part of a script for programs/play.c. Each call first lets `after` nanoseconds pass."""

    def __init__(self, name="main"):
        self.name, self.now, self.lines = name, 0, []

    def do(self, verb, after, text="", number=0):
        self.now += after
        self.lines.append((self.now, verb, number, text))
        return self

    def record(self, after, text, number=0):
        return self.do("r", after, text, number)

    def at(self, time, text, number=0):
        return self.record(time - self.now, text, number)

    def begin(self, after, text, number=0):
        return self.do("b", after, text, number)

    def end(self, after):
        return self.do("e", after)

    def scope(self, after, text, number=0):
        return self.do("(", after, text, number)

    def request(self, after, text, number):
        return self.do("[", after, text, number)

    def close(self, after):
        return self.do(")", after)

    def jump(self, after, scopes=1):
        return self.do(")", after, number=scopes)

    def begin_request(self, after, text, number):
        return self.do("q", after, text, number)

    def end_request(self, after, number):
        return self.do("x", after, number=number)

    def enter(self, after, number):
        return self.do("n", after, number=number)

    def leave(self, after):
        return self.do("l", after)

    def wait_until(self, time):
        self.now = max(self.now, time)
        return self

    def freeze(self):
        return self.do("f", 0)

    def keep_if_slow(self, start):
        return self.do("k", 0, number=start)


def text_trace(steps):
    """A text trace from (nanoseconds since the line above, message) pairs."""
    lines, now = ["CYCLES_PER_SECOND 1000000000.000000", "START_CYCLES 5000"], 0
    for step, message in steps:
        now += step
        lines.append(f"{now:8.1f} ns (+{step:6.1f} ns): {message}")
    return "\n".join(lines) + "\n"


class Case(harness.Case):
    def play(self, *threads, name="trace.ttrace", ring="1M"):
        script = "".join(f"thread {thread.name}\n" + "".join("%d %s %d %s\n" % line for line in thread.lines)
                         for thread in threads)
        self.execute(harness.built("tests/tool/analyze/programs/play") + [name], input=script,
                     env={"TIMETRACE_CLOCK": "monotonic", "TIMETRACE_RING": ring})
        return name

    def write(self, steps, name="trace.txt"):
        (self.folder / name).parent.mkdir(parents=True, exist_ok=True)
        (self.folder / name).write_text(text_trace(steps), encoding="utf-8")
        return name

    def rows(self, *arguments, **options):
        """The command's CSV rows by name, in order. Its stderr is left in self.notes."""
        result = self.timetrace(*arguments, "--format", "csv", **options)
        self.notes = result.stderr
        return {row["name"]: row for row in harness.csv_rows(result.stdout)}

    def check(self, row, **expected):
        self.assertEqual({key: row[key] if isinstance(value, str) else float(row[key])
                          for key, value in expected.items()}, expected)

    def refused(self, message, *arguments):
        result = self.timetrace(*arguments, status=2)
        self.assertIn(message, result.stderr)
        self.assertEqual(result.stdout, "")
