"""Names that are made at run time, and --group-by."""
import json

import harness
from tests.tool.analyze.known import Case


class Names(Case):
    def record(self, more=0):
        self.execute(harness.built("tests/tool/analyze/programs/run_time_names") + ["t.ttrace", more],
                     env={"TIMETRACE_RING": "4M"})
        return "t.ttrace"

    def counts(self, kind, *arguments, column="count"):
        result = self.timetrace(*arguments, "--format=csv")
        self.notes = result.stderr
        return {row["name"]: int(row[column]) for row in harness.csv_rows(result.stdout) if row["kind"] == kind}

    def test_a_whole_format_of_percent_s_is_named_by_its_text(self):
        trace = self.record()
        spans = {"load": 2, "draw": 2, "%s": 1, r'<b>"\n': 1, "get %d %s %g": 5, "update": 3}
        self.assertEqual(self.counts("span", "summary", trace), spans)
        self.assertEqual(self.counts("span", "diff", trace, trace, column="after_count"), spans)
        steps = self.counts("step", "summary", trace)
        self.assertEqual((steps["checked"], steps["end draw"], steps["draw"]), (6, 2, 2))

    def test_timelines_use_the_text_and_csv_keeps_the_format(self):
        trace = self.record()
        self.timetrace("export", "-o", "t.json", trace)
        events = json.loads((self.folder / "t.json").read_text())["traceEvents"]
        self.assertLessEqual({"load", "draw", "checked", "end draw"}, {event.get("name") for event in events})
        self.timetrace("export", "-o", "t.pftrace", trace)
        self.assertIn(b"end draw", (self.folder / "t.pftrace").read_bytes())
        self.timetrace("export", "-o", "t.csv", trace)
        first = harness.csv_rows((self.folder / "t.csv").read_text())[0]
        self.check(first, format="%s", message="load")

    def test_group_by_an_argument_of_each_type(self):
        trace = self.record()
        for key, groups in ("arg1", {-1: 1, 0: 1, 1: 1, 2: 1, 3: 1}), ("arg2", {"even": 3, "odd": 2}), \
                ("arg3", {0.5: 4, 2: 1}):
            expected = {f"get %d %s %g [{key}={value}]": count for value, count in groups.items()}
            expected.update({"load": 2, "draw": 2, "%s": 1, r'<b>"\n': 1, "update": 3})
            self.assertEqual(self.counts("span", "summary", "--group-by", key, trace), expected)
            self.assertEqual(self.counts("span", "diff", "--group-by", key, trace, trace, column="after_count"),
                             expected)
        self.assertEqual(self.counts("step", "summary", "--group-by=arg1", trace)["depth"], 5)

    def test_group_by_a_number_in_text(self):
        trace = self.write([(0, "go"), (10, "read 1 of 7"), (20, "read 2 of 7"), (30, "read 2 of 9"), (5, "done")])
        rows = self.rows("summary", "--group-by=arg2", trace)
        self.assertEqual({name: row["total_ns"] for name, row in rows.items()},
                         {"read ? of ? [arg2=7]": "30.0", "read ? of ? [arg2=9]": "30.0", "done": "5.0"})

    def test_spans_of_one_name_are_told_apart_by_line(self):
        trace = self.record()
        self.assertIn('"update" begin at several lines', self.timetrace("summary", trace).stderr)
        self.assertEqual(self.timetrace("summary", "--group-by=line", trace).stderr, "")
        spans = self.counts("span", "summary", "--group-by=line", trace)
        updates = {name: count for name, count in spans.items() if name.startswith("update [run_time_names.c:")}
        self.assertEqual(sorted(updates.values()), [1, 2])

    def test_names_past_the_limit_are_counted_together(self):
        steps = self.counts("step", "summary", self.record(more=25000))
        self.assertIn("more than 20000 different names", self.notes)
        named = sum(name.startswith("name ") for name in steps)
        self.assertTrue(19980 < named < 20000, named)
        self.assertEqual((named + steps["%s [other]"], steps["end load"]), (25000, 2))

    def test_refusals(self):
        for key in "arg0", "arg9", "arg11", "1", "":
            self.refused("--group-by takes arg1 to arg8, or line", "summary", "--group-by", key, "t")
            self.refused("--group-by takes arg1 to arg8, or line", "diff", "--group-by", key, "a", "b")
