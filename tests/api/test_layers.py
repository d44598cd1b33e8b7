"""The one-way flow between the folders of src."""
import re
import unittest

import harness


class Layers(unittest.TestCase):
    def test_a_folder_uses_only_those_before_it(self):
        lists = re.findall(r"^\w+_FOLDERS := (.*)$", (harness.ROOT / "Makefile").read_text(), re.MULTILINE)
        order = " ".join(lists).split()
        source = harness.ROOT / "src"
        self.assertLessEqual({path.name for path in source.glob("*/*/") if path.is_dir()}, set(order))
        # The recorder and the reader meet only in the format.
        apart = {(folder, "record") for folder in ("read", "ttrace", "write", "import", "analyze", "export", "report")}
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
