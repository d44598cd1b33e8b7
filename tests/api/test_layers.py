"""The one-way flow between the folders of src, and between their files."""
import collections
import graphlib
import re

import harness


class Layers(harness.Case):
    def test_a_folder_uses_only_those_before_it(self):
        lists = re.findall(r"^\w+_FOLDERS := (.*)$", (harness.ROOT / "Makefile").read_text(), re.MULTILINE)
        order = " ".join(lists).split()
        source = harness.ROOT / "src"
        self.assertLessEqual({path.name for path in source.glob("*/*/") if path.is_dir()}, set(order))
        # The recorder and the reader meet only in the format.
        apart = {(folder, "record") for folder in ("read", "ttrace", "write", "import", "analyze", "align", "export",
                                                   "report")}
        public = {"timetrace/clock.h": "clock", "timetrace/cpu.h": "cpu", "timetrace.h": "runtime",
                  "timetrace/counters.h": "counters", "timetrace/stats.h": "stats", "timetrace/bench.h": "harness"}
        wrong = []
        for path in source.glob("*/*/**/*.[ch]"):
            folder = path.relative_to(source).parts[1]
            for name in re.findall(r'^#include "(.*)"', path.read_text(encoding="utf-8"), re.MULTILINE):
                used = public.get(name, name.split("/")[0])
                if used != "timetrace" and (used not in order[:order.index(folder) + 1] or (folder, used) in apart):
                    wrong.append(f"{path.relative_to(source)} includes {name}")
        self.assertEqual(wrong, [])

    def assert_no_circle(self, uses):
        self.assertGreater(len(uses), 100)
        try:
            graphlib.TopologicalSorter(uses).prepare()
        except graphlib.CycleError as circle:
            self.fail(" is used by ".join(circle.args[1]))

    def test_headers_form_no_circle(self):
        self.assert_no_circle({
            "/".join(path.parts[-2:]): re.findall(r'^#include "(.*)"', path.read_text(encoding="utf-8"), re.MULTILINE)
            for path in harness.ROOT.glob("src/*/*/*.h")})

    def test_calls_between_files_form_no_circle(self):
        objects = [path.relative_to(harness.ROOT).with_suffix(".o") for path in harness.ROOT.glob("src/*/*/*.c")]
        needs, homes = collections.defaultdict(list), {}
        symbols = self.execute(["nm", "--extern-only", "--print-file-name", *objects], cwd=harness.BUILD).stdout
        for file, kind, symbol in re.findall(r"^(\S+):\w* +(\w) ((?:tt_|TimeTrace)\S*)$", symbols, re.MULTILINE):
            is_only_linked = file.endswith("/lifetime.o") and symbol.startswith("TimeTrace")  # its whole_runtime
            if kind != "U":
                homes[symbol] = file
            elif not is_only_linked:
                needs[file].append(symbol)
        self.assert_no_circle({file: {homes[symbol] for symbol in needed} for file, needed in needs.items()})

    def test_no_two_members_of_an_archive_share_a_name(self):
        """`ar x` would lose one of them."""
        sources = [*harness.ROOT.glob("src/lib/*/*.c"), *harness.ROOT.glob("cwrapper/src/*.c")]
        names = [path.name for path in sources]
        self.assertEqual([str(path) for path in sources if names.count(path.name) > 1], [])
