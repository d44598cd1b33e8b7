"""`timetrace print` on .ttrace files, and its text read back."""
import subprocess

import harness

import reading
from reading import events_in, without_notes


class Recorded(reading.Case):
    def record(self, name):
        self.execute(harness.built("tests/tool/import/programs/two_threads") + ["saved.ttrace"])
        (self.folder / "saved.ttrace").rename(self.folder / name)
        return name

    def test_text_reads_back_as_it_was_printed(self):
        for names in ["a.ttrace"], ["b.ttrace", "c.ttrace"]:
            printed = self.timetrace("print", *map(self.record, names)).stdout
            self.assertEqual(len(events_in(printed)), 11 * len(names))
            self.assertIn("# gap [", printed)
            again = self.print(printed).stdout
            self.assertEqual(*([line for line in text.splitlines() if not line.startswith("# note:")]
                               for text in (printed, again)))

    def test_content_tells_the_kind_even_through_a_pipe(self):
        printed = self.timetrace("print", self.record("named.txt")).stdout
        piped = subprocess.run(harness.TIMETRACE + ["print", "-"], capture_output=True, check=True,
                               input=(self.folder / "named.txt").read_bytes())
        self.assertEqual(piped.stdout.decode(), printed)
        self.assertEqual(without_notes(self.timetrace("print", self.write("text.ttrace", printed)).stdout),
                         without_notes(printed))

    def test_filters_agree_on_both_forms(self):
        printed = self.timetrace("print", self.record("a.ttrace")).stdout
        for options, count in [(["--thread", "io [0], name x"], 9), (["--grep", "^(begin|end) write 1"], 2),
                               (["--grep", r"a\\tb"], 1), (["--grep", "queue = 2"], 1),
                               (["--since", "0"], 11)]:
            with self.subTest(options):
                events = events_in(self.timetrace("print", *options, "a.ttrace").stdout)
                self.assertEqual(events, events_in(self.print(printed, *options).stdout))
                self.assertEqual(len(events), count)

    def test_text_merges_with_a_binary_trace_of_the_same_machine(self):
        first, second = self.record("a.ttrace"), self.record("b.ttrace")
        expected = events_in(self.timetrace("print", first, second).stdout)
        merged = events_in(self.print(self.timetrace("print", second).stdout, first).stdout)
        self.assertEqual([message.partition("] ")[2][:11] for _, message in merged],
                         [message.partition("] ")[2][:11] for _, message in expected])
        self.assertAlmostEqual(merged[-1][0] / expected[-1][0], 1, delta=1e-3)
