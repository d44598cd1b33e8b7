"""What the tests of function hooks share: building with `timetrace flags`, and reading calls back."""
import atexit
import collections
import pathlib
import re
import shlex
import shutil
import tempfile

import harness

SUBJECTS = harness.ROOT / "tests/hooks/subjects"
HAS_NAMES = "LIBDW" in harness.LIBRARIES
STORE = pathlib.Path(tempfile.mkdtemp(prefix="timetrace-test-"))
atexit.register(shutil.rmtree, STORE)


class Case(harness.Case):
    """Builds with the compiler under test."""
    cc, cxx = harness.CC, harness.CXX
    answers = {}

    def once(self, command):
        if tuple(command) not in self.answers:
            self.answers[tuple(command)] = self.execute(command).stdout
        return self.answers[tuple(command)]

    def build(self, source, *options, name=None):
        """Each is built once for all the tests of a class."""
        compiler = self.cxx if source.endswith(".cc") else self.cc
        flags = self.once(harness.TIMETRACE + ["flags", "--cc", shlex.join(self.cc), "--link"]).split()
        program = STORE / self.cc[0].replace("/", "-") / (name or source.split(".")[0])
        program.parent.mkdir(exist_ok=True)
        self.once(compiler + harness.CFLAGS + ["-g", "-D_GNU_SOURCE", f"-I{harness.ROOT}/include", "-pthread",
                                               SUBJECTS / source, *flags, *options, "-o", program])
        return program

    def trace(self, program, *arguments, status=0, **settings):
        env = {"TIMETRACE_OUTPUT": "t.ttrace", "TIMETRACE_FUNCTIONS": "all", "TIMETRACE_RING": "64M",
               **{f"TIMETRACE_{name.upper()}": value for name, value in settings.items()}}
        return self.execute(harness.EMULATOR + [program, *arguments], env=env, status=status).stdout

    def name_addresses(self, text):
        """A command without libdw shows addresses, which nm then names."""
        def name(match):
            symbols = self.once(["nm", "-C", STORE / self.cc[0].replace("/", "-") / match[1]])
            return re.search(rf"^0*{match[2]} [tTW] (?:void )?([^$(\n][^(\n]*)", symbols, re.MULTILINE)[1]
        if HAS_NAMES:
            return text
        names = {}
        return re.sub(r"([\w.]+)\+0x(\w+)",
                      lambda match: names.get(match[0]) or names.setdefault(match[0], name(match)), text)

    def read(self, *arguments, trace="t.ttrace"):
        result = self.timetrace(*arguments, trace)
        self.notes = self.name_addresses(result.stderr)
        return self.name_addresses(result.stdout)

    def spans(self, trace="t.ttrace"):
        rows = harness.csv_rows(self.read("summary", "--format", "csv", trace=trace))
        return {row["name"]: row for row in rows if row["kind"] == "span"}

    def counts(self, trace="t.ttrace"):
        return {name: int(row["count"]) for name, row in self.spans(trace).items() if int(row["count"])}

    def events(self, trace="t.ttrace"):
        return harness.csv_rows(self.read("export", "--format", "csv", "-o", "-", trace=trace))

    def paths(self, trace="t.ttrace"):
        """How often each "main/outer/inner" began."""
        found, stacks = collections.Counter(), collections.defaultdict(list)
        for event in self.events(trace):
            if event["kind"] == "begin":
                stack = stacks[event["thread"]]
                stack[int(event["depth"]):] = [event["message"]]
                found["/".join(stack)] += 1
        return dict(found)


def also_with_clang(case):
    """The aarch64 build has only gcc's turn, so there a class runs again with clang."""
    if not (harness.EMULATOR and shutil.which("clang")):
        return None
    target = "--target=aarch64-linux-gnu"
    return type(case.__name__ + "WithClang", (case,), {"cc": ["clang", target], "cxx": ["clang++", target]})
