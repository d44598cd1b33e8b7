"""What a terminal is shown: lines that fit it, and text that cannot rearrange it."""
import json
import re
import unicodedata

import harness
import script

LONG = "storage::BlockCache::Shard::lookup_or_insert_with_a_deadline(Key const&, 時間切れ✅⚡⭐切れ, Deadline)"
BIDIRECTIONAL = "\u061c\u200e\u200f\u202a\u202b\u202c\u202d\u202e\u2066\u2067\u2068\u2069"


def width(line):
    return sum(1 + (unicodedata.east_asian_width(character) == "W") for character in line)


class Fitting(harness.Case):
    def setUp(self):
        super().setUp()
        made = script.Script(counters=["cycles", "instructions", "L1-dcache-load-misses"], has_switches=True)
        now = 0
        for number in range(400):
            made.begin(now, "✅⚡ handle a request from a client of the cache", file="request_handler.cc", line=100)
            now += 5_000_000 if number % 50 == 25 else 1000 + number
            made.point(now, LONG, file="block_cache_shard.cc", line=2000)
            made.end(now + 500)
            now += 2000
        self.trace = str(made.save(self.folder))

    def lines(self, *arguments, **options):
        return re.sub("\033\\[[0-9]*m", "", self.on_terminal(*arguments, **options)).splitlines()

    def test_no_line_is_wider_than_the_terminal(self):
        for arguments in (["summary", self.trace], ["slow", "--worst=1", self.trace], ["diff", self.trace, self.trace],
                          ["diff", "--percentile=90", self.trace, self.trace], ["counters", "software"], ["doctor"],
                          ["top", "-n1", self.trace]):
            self.assertGreater(max(map(width, self.timetrace(*arguments).stdout.splitlines())), 80, arguments)
            for colour in "", "1":
                with self.subTest(arguments=arguments, no_colour=colour):
                    self.assertLessEqual(max(map(width, self.lines(*arguments, columns=80, NO_COLOR=colour))), 80)

    def test_help_fits_and_loses_no_word(self):
        commands = re.findall(r"^  ([a-z]+)  ", self.timetrace("--help").stdout, re.MULTILINE)
        self.assertIn("summary", commands)
        for arguments in [["--help"]] + [[command, "--help"] for command in commands]:
            lines = self.lines(*arguments, columns=80)
            self.assertLessEqual(max(map(width, lines)), 80, arguments)
            self.assertEqual(" ".join(lines).split(), self.timetrace(*arguments).stdout.split())

    def test_a_benchmark_keeps_its_verdict(self):
        lines = self.lines("--trials=3", "--filter=n:250", columns=80, command=harness.built("examples/gemv"))
        self.assertLessEqual(max(map(width, lines)), 80)
        self.assertRegex(lines[0], "time .* ratio .* result$")

    def test_a_name_keeps_both_ends_and_what_is_cut_is_named(self):
        shown = "\n".join(self.lines("summary", self.trace, columns=80))
        self.assertRegex(shown, r"\nstorage::\S*…\S* ?\S*ine\) +400 ")
        self.assertRegex(shown, r"\nstep +count +median +p99 +total ")
        self.assertRegex(shown, r"(?s)No room for min, mean, p90, p99.9, .*whole\snames:\sadd\s`\| less -S`")

    def test_any_width_is_kept_to(self):
        for columns in 20, 33, 41, 60, 101, 133:
            self.assertLessEqual(max(map(width, self.lines("summary", self.trace, columns=columns))), columns)

    def test_nothing_is_cut_where_there_is_room_or_no_terminal(self):
        for shown in "\n".join(self.lines("summary", self.trace, columns=400)), \
                self.timetrace("summary", self.trace, env={"COLUMNS": "80"}).stdout:
            self.assertIn(LONG, shown)
            self.assertNotIn("No room", shown)


class Text(harness.Case):
    def test_bidirectional_controls_are_escaped_and_other_scripts_are_not(self):
        made, name = script.Script(), f"a{BIDIRECTIONAL}שלום\u200d"
        made.point(0, "first")
        made.point(10, name)
        trace = made.save(self.folder)
        escaped = "a" + "".join(f"\\x{byte:02x}" for byte in BIDIRECTIONAL.encode()) + "שלום\u200d"
        for command in ["print"], ["summary"], ["export", "--format=csv", "-o-"], ["report", "-o-"]:
            self.assertIn(escaped, self.timetrace(*command, trace).stdout, command)
        shown = self.timetrace("summary", "--format=json", trace).stdout
        self.assertFalse(set(BIDIRECTIONAL) & set(shown))
        self.assertEqual(json.loads(shown)[0]["name"], name)

    def test_a_counter_s_label_shadows_no_column(self):
        labels = ["kind", "message", "kind_", "arg1", "gap", "wait"]
        made = script.Script(counters=labels)
        made.point(0, "first")
        made.point(10, "second %d", 7, counts=range(1, 7))
        shown = self.timetrace("export", "--format=csv", "-o-", made.save(self.folder)).stdout
        header, row = shown.splitlines()[0].split(","), harness.csv_rows(shown)[1]
        self.assertEqual(len(header), len(set(header)))
        self.assertEqual([row[key] for key in ("kind", "message", "arg1", "gap")], ["point", "second 7", "7", ""])
        self.assertEqual([row[key] for key in ("kind_", "message_", "kind__", "arg1_", "gap_", "wait", "wait_")],
                         [*"123456", ""])
