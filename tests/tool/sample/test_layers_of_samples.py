"""Samples in a trace that was made up: how they print, and that an export keeps them."""
import harness
import made_up
import reading


class SampleLayers(reading.Case):
    def setUp(self):
        super().setUp()
        process = made_up.Process().add(1000, "point", "first").add(9000, "point", "second")
        process.sample(0, ["main", "load@load.c:7"]).sample(2000, ["main", "serve", "libc.so.6!memcpy"])
        process.off_cpu(3000, 500).sample(4000, []).sample(5000, ["odd\nname"], thread=2)
        self.path = process.save(self.folder / "made.ttrace")

    def messages(self, *arguments):
        return [(time, text.split("] ")[1]) for time, text in reading.events_in(self.timetrace(*arguments).stdout)]

    def test_a_line_has_the_stack_from_its_innermost_frame(self):
        self.assertEqual(self.messages("print", self.path), [
            (0, "sample in load (load.c:7) < main"), (1000, "first"), (2000, "sample in memcpy < serve < main"),
            (3000, "blocked off the CPU for 500.0 ns"), (4000, "sample"), (5000, r"sample in odd\nname"),
            (9000, "second")])

    def test_grep_sees_the_callers(self):
        self.assertEqual([time for time, _ in self.messages("print", "--grep", "serve", self.path)], [2000])

    def test_an_exported_trace_has_the_same(self):
        self.timetrace("export", "-o", "copy.ttrace", self.path)
        self.assertEqual(self.messages("print", "copy.ttrace"), self.messages("print", self.path))

    def test_a_step_whose_switches_were_dropped_has_no_time_off_the_cpu_even_after_an_export(self):
        process = made_up.Process().lapse("switches", 0, 1500).off_cpu(2100, 300)
        for time in 0, 1000, 2000, 3000, 4000:
            process.add(time, "point", "tick")
        self.timetrace("export", "-o", "copy.ttrace", process.save(self.folder / "lapse.ttrace"))
        for path in "lapse.ttrace", "copy.ttrace":
            rows = harness.csv_rows(self.timetrace("export", "-o-", "--format=csv", path).stdout)
            self.assertEqual([row["off_cpu_ns"] for row in rows if row["kind"] == "point"],
                             ["", "", "", "300.0", "0.0"])
