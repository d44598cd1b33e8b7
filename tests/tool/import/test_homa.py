"""HomaModule's files as its own tools leave them: padded, shifted, and dumped through the kernel's log."""
import reading
from reading import events_in, with_deltas

EVENTS = [(0, "[C03] grant 1"), (250, "[C11] packet in"), (250, "[C03] woke"), (9000, "[C11] packet in")]
LOG = "[ 5123.004417] "


def printed(events=EVENTS, start=7000000, shift=0):
    events = [(0, f"[C00] First event has timestamp {start} (cpu_ghz 2.000000000000000)"), *events]
    return "".join(f"{(time + shift) / 1000:9.3f} us (+{delta / 1000:8.3f} us) {message}\n"
                   for time, delta, message in with_deltas(events))


def dump(events=EVENTS, start=7000000, prefix=LOG, order=reversed):
    lines = [f"{start + 2 * time} {message}" for time, message in order(events)]
    return "".join(f"{prefix}{line}\n" for line in [f"cpu_khz: 2000000, start: {start}", *lines])


class Homa(reading.Case):
    def assert_clean(self, text, events=EVENTS):
        result = self.print(text)
        self.assertEqual(events_in(result.stdout), events)
        self.assertEqual((result.stdout, result.stderr), (self.print(printed(events)).stdout, ""))

    def test_padded_tags(self):
        for text in printed(), printed(shift=-400), dump(), dump(prefix=""):
            for padded in "]    ", "  ] ", "]\t":
                with self.subTest(text=text, padded=padded):
                    self.assert_clean(text.replace("0] ", "0" + padded).replace("1] ", "1" + padded, 1))

    def test_a_shifted_header(self):
        for shift in 1, 123456789, -100, -5000000000:
            with self.subTest(shift):
                self.assert_clean(printed(shift=shift))

    def test_a_message_that_only_starts_like_the_header(self):
        events = [(0, "[C03] a"), (5, "[C01] First event has timestamp trouble")]
        self.assert_clean(printed(events), events)

    def test_files_of_one_machine_line_up_by_their_headers(self):
        later = [(0, "[C21] got request"), (1000, "[C21] replied")]
        for first in printed(), printed(shift=-7000), dump():
            for second in printed(later, 7010000), printed(later, 7010000, 333000), dump(later, 7010000):
                merged = self.print(first, self.write("later.txt", second)).stdout
                self.assertEqual([time for time, _ in events_in(merged)], [0, 250, 250, 5000, 6000, 9000])

    def test_a_merge_says_that_it_undid_a_shift_and_keeps_one_that_has_no_header(self):
        other = printed([(0, "[C21] remote")], 99000000, 300)
        merged = self.print(printed(), self.write("other.txt", other)).stdout
        self.assertEqual((merged.count("has shifted times"), merged.count("other.txt has shifted")), (1, 1))
        merged = self.print(printed().partition("\n")[2], self.write("other.txt", other.partition("\n")[2])).stdout
        self.assertEqual([time for time, _ in events_in(merged)], [0, 250, 250, 300, 9000])

    def test_appended_traces_line_up_by_their_headers(self):
        for first in printed(shift=50000), dump():
            for second in printed(start=7020000, shift=-300), dump(start=7020000):
                result = self.print(first + second)
                self.assertEqual(events_in(result.stdout),
                                 EVENTS + [(time + 10000, message) for time, message in EVENTS])
                self.assertEqual((result.stdout.count("# gap"), result.stderr), (2, ""))

    def test_a_dump_reads_oldest_first(self):
        noise = LOG + "eth0: link up\n"
        for name, text in {"dmesg": dump(), "no prefix": dump(prefix=""), "no last newline": dump().rstrip(),
                           "syslog": dump(prefix="Mar  3 10:00:01 node1 kernel: " + LOG),
                           "other lines": noise + dump().replace("woke\n", "woke\n" + noise) + noise,
                           "CRLF": dump().replace("\n", "\r\n"), "CR": dump().replace("\n", "\r"),
                           "UTF-16": dump().encode("utf-16"), "oldest first": dump(order=list)}.items():
            with self.subTest(name):
                self.assert_clean(text)

    def test_a_dump_of_many_batches(self):
        events = [(7 * i, f"[C{i % 3:02}] event {i}" + i % 50 * "x") for i in range(20000)]
        self.assert_clean(dump(events), events)

    def test_a_loss_in_a_dump_is_a_gap_in_its_place(self):
        events = [(time, f"[C01] at {time}") for time in (0, 10, 20, 30)]
        for line in ("** 41 printk messages dropped **", "systemd-journald[9]: Missed 41 kernel messages",
                     "7000050 [C0"):
            result = self.print(dump(events).replace("at 30\n", f"at 30\n{line}\n"))
            self.assertIn("in.txt:3: ", result.stderr)
            self.assertRegex(result.stdout, r"at 20\n# gap: .*\n.*at 30\n")

    def test_a_dump_with_no_events(self):
        self.assertIn("nothing was recorded", self.print(dump([]), status=2).stderr)
