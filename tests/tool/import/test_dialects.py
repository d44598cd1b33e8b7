"""Each dialect, and each way that a file gets untidy, reads as the clean trace does."""
import re

import reading
from reading import EVENTS, HEADER, events_in, lines, trace, with_deltas, without_notes

CLEAN = trace(EVENTS)
RAW_HOMA = "cpu_khz: 2500000\n" + "".join(f"{5000000000 + round(time * 2.5)} [C07] {message}\n"
                                          for time, message in EVENTS)
PRINTED_HOMA = ("    0.000 us (+   0.000 us) [C00] First event has timestamp 5000000000 (cpu_ghz 2.50000)\n"
                + "".join("%9.4f us (+%8.4f us) [C07] %s\n" % (time / 1000, delta / 1000, message)
                          for time, delta, message in with_deltas(EVENTS)))
LOG = "1700000000.000000300 Log.cc:12 in dump NOTICE[2]: "
RAMCLOUD = LOG + "mean poll 1.2 us (+ 0.3 us)\n" + LOG + "Starting TSC 5000000000, cyclesPerSec 2500000000\n"


def on_each_line(template, text):
    return "".join(template % line for line in text.splitlines())


class Dialects(reading.Case):
    def assert_clean(self, forms):
        for name, content in forms.items():
            with self.subTest(name):
                result = self.print(content)
                self.assertEqual((result.stdout, result.stderr), (CLEAN, ""))

    def test_every_dialect_gives_the_same_trace(self):
        self.assert_clean({
            "print()": CLEAN,
            "getTrace()": HEADER + "\n" + lines(EVENTS).rstrip(),
            "RAMCloud": RAMCLOUD + lines(EVENTS, LOG),
            "RAMCloud with a thread": RAMCLOUD + lines(EVENTS, LOG + "T5 "),
            "printed Homa": PRINTED_HOMA,
            "raw Homa": RAW_HOMA,
            "raw Homa in the kernel's log": on_each_line("[ 81.220114] homa[3]: %s\n", RAW_HOMA),
        })

    def test_encodings_and_line_breaks(self):
        for clean in CLEAN, RAW_HOMA:
            self.assert_clean({
                "byte-order mark": "\ufeff" + clean,
                "CRLF": clean.replace("\n", "\r\n"),
                "CRLF twice over": clean.replace("\n", "\r\r\n"),
                "CR": clean.replace("\n", "\r"),
                "UTF-16LE": ("\ufeff" + clean.replace("\n", "\r\n")).encode("utf-16-le"),
                "UTF-16BE": ("\ufeff" + clean).encode("utf-16-be"),
                "colour": on_each_line("\033[1;32m%s\033(B\033[m\r\n",
                                       clean.replace("replied", "re\033[Kplied")),
                "a window title": "\033]0;shell\a" + clean,
            })

    def test_utf16_keeps_every_character(self):
        events = [(0, "é 時 \U0001f680")]
        self.assertEqual(events_in(self.print(lines(events).encode("utf-16")).stdout), events)

    def test_utf16_pairs_that_straddle_a_read(self):
        for padding in "", "x":
            events = [(float(time), padding + 100 * "\U0001f680") for time in range(600)]
            text = ("\ufeff" + lines(events)).encode("utf-16-be")
            self.assertEqual(events_in(self.print(text).stdout), events)

    def test_broken_utf16_is_shown_escaped(self):
        text = (lines([(0, "a\ud83db\ude80c")]) + "\ud83d").encode("utf-16", "surrogatepass") + b"x"
        self.assertEqual(events_in(self.print(text).stdout), [(0, r"a\xed\xa0\xbdb\xed\xba\x80c")])

    def test_an_event_behind_output_that_looks_like_a_comment_is_reported(self):
        result = self.print(CLEAN.replace("3000120.4 ns", "# of items: 3 3000120.4 ns"))
        self.assertIn("in.txt:5: an event follows other text", result.stderr)

    def test_untidy_lines(self):
        output = ["", "42", "12.5 ns", "100 ns per call", "3.5 ns (mean)", "took 5.0 ns (+3%)",
                  "# 1.0 ns (+ 1.0 ns): x",
                  "Starting TSC calibration", "12345678901 [done] items", "cpu_khz: 2400000", "# gap",
                  "# threads: 4"]
        self.assert_clean({
            "decimal comma": re.sub(r"(\d)\.(\d)", r"\1,\2", CLEAN),
            "own output": HEADER + lines(EVENTS).replace("replied\n", "replied\n" + "\n".join(output) + "\n"),
            "prefix": on_each_line("Mar  3 10:00:01 box app[41]: %s\n", CLEAN),
            "prefix with no space": on_each_line("run.log:%s\n", CLEAN),
            "indented": on_each_line("\t   %s\n", CLEAN),
            "no-break spaces": CLEAN.replace(" ", "\xa0"),
            "spaces squeezed": re.sub(" +", " ", CLEAN),
            "an empty trace first": "No time trace events to print" + CLEAN,
        })

    def test_padding_after_a_message_is_no_part_of_its_name(self):
        padded = self.write("padded.txt", CLEAN.replace("replied\n", "replied \t \n", 1))
        self.assertEqual(self.timetrace("summary", padded).stdout,
                         self.timetrace("summary", self.write("clean.txt", CLEAN)).stdout)

    def test_no_header(self):
        self.assertEqual(events_in(self.print(lines(EVENTS)).stdout), EVENTS)

    def test_part_of_a_trace_keeps_its_times(self):
        self.assertEqual(events_in(self.print(trace(EVENTS[2:])).stdout), EVENTS[2:])

    def test_negative_deltas_keep_their_order_and_start_no_trace(self):
        text = trace([(0, "a"), (500, "b"), (20.5, "c"), (0, "d"), (-1234567.8, "e"), (900, "f")])
        self.assertEqual(without_notes(self.print(text).stdout), text)
        self.assertNotIn("# gap", self.print(text).stdout)

    def test_messages_are_left_alone(self):
        messages = ["", " a ", "[x] y", "%s%n", "7.0 ns (+ 1.0 ns): z", "START_CYCLES 5", "# gap: x",
                    r"a\nb", "时\xa0间"]
        text = trace(list(enumerate(messages)))
        self.assertEqual(self.print(text).stdout, text)

    def test_control_characters_do_not_reach_the_terminal(self):
        printed = self.print(lines([(0, "a\tb\bc\0d")]).encode().replace(b"d\n", b"\xff\n")).stdout
        self.assertEqual(events_in(printed), [(0, r"a\tb\x08c\x00\xff")])

    def test_foreign_tags_are_threads(self):
        for text, tags in [("0.000 us (+ 0.000 us) [C01] a\n0.005 us (+ 0.005 us) [main  ] b\n",
                            ("C01", "main")),
                           (f"{LOG}T1 0.0 ns (+ 0.0 ns): a\n{LOG}T12 5.0 ns (+ 5.0 ns): b\n", ("T1", "T12"))]:
            self.assertEqual(events_in(self.print(text).stdout),
                             [(0, f"[{tags[0]}] a"), (5, f"[{tags[1]}] b")])

    def test_foreign_times_of_every_width_and_threads_that_come_late(self):
        times = [0] + [int("1234567891234"[:width]) for width in range(1, 14)]
        tags = ["C01"] * 8 + ["C123", "7", "a b"] * 2
        events = list(zip(times, tags))
        forms = ["".join(f"{time / 1000:9.3f} us (+   0.001 us) [{tag:4}] x (y)\n" for time, tag in events),
                 "cpu_khz: 1000000\n" + "".join(f"{time} [{tag}] x (y)\n" for time, tag in events)]
        for text in forms:
            self.assertEqual(events_in(self.print(text).stdout),
                             [(time, f"[{tag}] x (y)") for time, tag in events])
        log = "".join(f"{LOG}T{i // 5} {time:8.1f} ns (+   1.0 ns): x (y)\n" for i, time in enumerate(times))
        self.assertEqual(events_in(self.print(log).stdout),
                         [(time, f"[T{i // 5}] x (y)") for i, time in enumerate(times)])

    def test_an_event_in_another_unit_is_not_skipped_in_silence(self):
        for unit in "µs", "ms", "s", "cycles":
            self.assertIn("in.txt:9: the event's time is in neither ns nor us",
                          self.print(CLEAN + f"  9.5 {unit} (+ 1.0 {unit}): late\n").stderr)
        self.assert_clean({"output": CLEAN + "5 files (+2 dirs): copied\n12 ms (+3%) in all\n"})


class AppendedTraces(reading.Case):
    FIRST, SECOND = [(0, "a"), (100, "b 0x1")], [(0, "c"), (50, "d")]

    def assert_second_starts_at(self, text, start):
        printed = self.print(text).stdout
        self.assertEqual(events_in(printed), self.FIRST + [(start, "c"), (start + 50, "d")])
        self.assertRegex(printed, r"b 0x1\n# gap: .*\n.*: c\n")
        self.assertEqual(printed.count("# gap"), 1)
        return printed

    def test_headers_place_them(self):
        first, second = trace(self.FIRST), trace(self.SECOND, start=5000002500)
        for text in first + second, first.rstrip() + second, first + "No time trace events to print" + second:
            self.assertNotIn("holds", self.assert_second_starts_at(text, 1000))

    def test_one_that_no_header_places_follows_the_one_before(self):
        for text in (lines(self.FIRST) + lines(self.SECOND), trace(self.FIRST) + trace(self.SECOND, start=7),
                     trace(self.FIRST) + trace(self.SECOND, start=6000000000, rate=3e9)):
            self.assertIn("in.txt holds 2 traces", self.assert_second_starts_at(text, 100))

    def test_raw_traces(self):
        self.assert_second_starts_at("cpu_khz: 1000000\n10 [C0] a\n110 [C0] b 0x1\n"
                                     "cpu_khz: 1000000\n510 [C0] c\n560 [C0] d\n", 500)

    def test_tags_end_with_their_trace(self):
        first = HEADER + "# thread [x]\n# thread [y]\n" + lines([(0, "[x] a"), (1, "[y] b")])
        printed = self.print(first + trace([(0, "[x] c")], start=6000000000), "--thread", "x").stdout
        self.assertEqual([message[-1] for _, message in events_in(printed)], ["a"])
