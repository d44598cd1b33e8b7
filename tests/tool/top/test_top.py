"""`timetrace top`, into a pipe and in a pseudo-terminal."""
import os
import re
import resource
import signal
import subprocess
import unittest

import causes
import harness
import made_up
from pseudo_terminal import Terminal

MS, SECOND = 10**6, 10**9
DOWN, END, ESCAPE = "\x1bOB", "j" * 40, "\x1b"


class Case(harness.Case):
    def start(self, orders, **env):
        self.live = self.folder / "live.ttrace"
        self.program = subprocess.Popen(harness.built("tests/tool/top/programs/obedient"), bufsize=0,
                                        stdin=subprocess.PIPE, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL,
                                        env={**os.environ, "TIMETRACE_LIVE": str(self.live), **env})
        self.addCleanup(self.program.__exit__, None, None, None)
        self.order(orders)

    def order(self, orders):
        for order in orders.encode():
            self.program.stdin.write(bytes([order]))
            self.program.stdout.read(1)

    def end(self):
        self.program.stdin.close()
        self.program.wait()

    def follow(self, *arguments):
        top = subprocess.Popen(harness.TIMETRACE + ["top", "--interval", "10ms", *arguments], stdout=subprocess.PIPE,
                               encoding="utf-8")
        self.addCleanup(top.__exit__, None, None, None)
        self.addCleanup(top.kill)
        return top

    def twenty_seconds(self):
        """Ten requests a second take 1 ms, but for one in the 5th second and one in the 16th."""
        process = made_up.Process()
        for number in range(200):
            time, took = number * 100 * MS, {45: 80 * MS, 155: 40 * MS}.get(number, MS)
            process.add(time, "begin", "get %lu", number, number).add(time + 1000, "span", "lookup")
            process.add(time + took - 1000, "close").add(time + took, "end", id=number)
        return process.add(20 * SECOND - 1, "point", "last").save(self.folder / "made.ttrace")


class Snapshots(Case):
    def test_figures_cover_ten_seconds_and_the_slowest_thirty(self):
        text = self.timetrace("top", self.twenty_seconds(), env={"TZ": "UTC"}).stdout
        self.assertIn("22:13:39  the process has ended  last 10 s", text)
        self.assertIn("Lost: nothing", text)
        self.assertRegex(text, r"10\.0  1\.0[01] ms  1\.0[01] ms  40\.0 ms +▁{4}█▁{10}▅▁{4}  request  get %lu\n")
        self.assertRegex(text, r"80\.0 ms  22:13:24\.500 .* get 45\n +40\.0 ms  22:13:35\.500 .* get 155\n")
        self.assertRegex(text, r"\n +80\.0 ms  80\.0 ms > .* end lookup\n")

    def test_a_saved_trace_gives_the_same_and_is_sorted_and_filtered(self):
        self.timetrace("export", "-o", "saved.ttrace", self.twenty_seconds())

        def names(*options):
            text = self.timetrace("top", *options, "saved.ttrace").stdout
            self.assertIn("saved trace  last 10 s", text)
            return re.findall(r"  (?:request|span   )  (.*)", text)
        self.assertEqual(names("--sort", "max"), ["get %lu", "lookup"])
        self.assertEqual(names("--filter", "LOOK"), ["lookup"])
        self.assertEqual(names("--filter", "nothing"), [])

    def test_without_requests_the_slowest_are_outer_spans_even_inside_main(self):
        process = made_up.Process().add(0, "span", "main")
        for number in range(1, 50):
            time = number * MS
            process.add(time, "span", "turn").add(time + 10, "span", "inner")
            for step in range(300 if number == 30 else 0):
                process.add(time + 20 + step, "point", "step")
            process.add(time + 1000 * number, "close").add(time + 1000 * number + 10, "close")
        path = process.add(60 * MS, "close").save(self.folder / "made.ttrace")
        text = self.timetrace("top", path).stdout
        self.assertEqual(re.findall(r"\d\d:\d\d\.\d+ +\S+ +(\w+)", text), ["main"] + ["turn"] * 4)
        self.assertRegex(text, r"event \(the first \d+ are left out\)")

    def test_turns_stand_in_for_requests(self):
        text = self.timetrace("top", causes.loop().save(self.folder / "made.ttrace")).stdout
        self.assertRegex(text, r"15\.0 ms .* request  turn of the event loop\n")

    def test_it_follows_a_process_until_that_ends(self):
        for way in "path", "pid":
            with self.subTest(way):
                if way == "pid" and harness.EMULATOR:
                    self.skipTest("an emulated process has the emulator's memory")
                self.start("q", **({"TIMETRACE_LIVE": ""} if way == "pid" else {}))
                top = self.follow(*(["--pid", str(self.program.pid)] if way == "pid" else [self.live]))
                self.assertIn("  live  ", top.stdout.readline())
                self.order("s")
                next(line for line in top.stdout if "get slow\\x1b[2J 日本" in line)
                self.end()
                self.assertIn("the process has ended", top.stdout.read())
                self.assertEqual(top.wait(60), 0)

    def test_it_says_what_it_missed(self):
        self.start("q", TIMETRACE_RING="16K")
        top = self.follow(self.live)
        top.stdout.readline()
        top.send_signal(signal.SIGSTOP)
        os.waitpid(top.pid, os.WUNTRACED)
        self.order("c" * 40)
        top.send_signal(signal.SIGCONT)
        self.end()
        self.assertRegex(top.stdout.read(), r"Lost: about \d+ events overwritten \(raise TIMETRACE_RING\); \d+ gap")

    @unittest.skipIf(harness.SANITIZED or harness.EMULATOR, "the process's size is not our own")
    def test_its_memory_stays_flat(self):
        self.start("q")
        top = self.follow(self.live)

        def peak_after(rounds):
            for _ in range(rounds):
                self.order("c" * 6)
                next(line for line in top.stdout if line.startswith("Lost"))
            with open(f"/proc/{top.pid}/status", encoding="utf-8") as status:
                return int(re.search(r"VmHWM:\s*(\d+)", status.read())[1])
        early = peak_after(35)
        self.assertLess(peak_after(70), early * 1.25)

    def test_bad_usage(self):
        for arguments, complaint in [([], "either --pid PID or one trace"), (["a", "b"], "one trace"),
                                     (["--pid", "1", "a"], "either"), (["--pid", "x"], "--pid must be"),
                                     (["--sort", "size", "a"], "--sort must be"), (["-n", "0", "a"], "--count must"),
                                     (["--interval", "1ns", "a"], "from 10ms"), (["--filter", "x" * 200, "a"], "127"),
                                     (["missing"], "cannot open missing")]:
            self.assertIn(complaint, self.timetrace("top", *arguments, status=2).stderr)


class Screen(Case):
    def open(self, path, **options):
        terminal = Terminal(harness.TIMETRACE + ["top", "--interval", "20ms", str(path)], **options)
        self.addCleanup(terminal.close)
        return terminal

    def need_ncurses(self):
        if "NCURSES" not in harness.LIBRARIES:
            self.skipTest("the command was built without ncurses")

    def test_it_says_why_there_is_no_screen(self):
        terminal = self.open(self.twenty_seconds(), rows=50, columns=200, TERM="no-such-terminal")
        self.assertEqual(terminal.wait(), 0)
        reason = 'TERM is "no-such-terminal"' if "NCURSES" in harness.LIBRARIES else "this build has no ncurses"
        terminal.expect(f"printing plain snapshots: {reason}")
        terminal.expect("request  get %lu")

    def test_a_request_appears_and_opens_to_its_steps(self):
        self.need_ncurses()
        self.start("q")
        terminal = self.open(self.live)
        terminal.expect(r"  live  (?s:.*)request  get %s(?s:.*)get quick")
        self.order("s")
        terminal.expect(r"slowest requests.*\n.* main +get slow\\x1b\[2J 日本$")
        terminal.press("\r")
        terminal.expect(r"parsed\n.*begin lookup\n.* ms >  main +end lookup\n")
        terminal.press(ESCAPE)
        terminal.expect("slowest requests")
        terminal.press(DOWN + "\r")
        terminal.expect("begin request 1: get quick")
        self.end()
        terminal.expect("the process has ended")
        terminal.press("q")
        self.assertEqual(terminal.wait(), 0)

    def test_it_sorts_filters_scrolls_and_follows_a_resize(self):
        self.need_ncurses()
        process = made_up.Process()
        for number in range(30):
            process.add(number * MS, "span", f"span {number:02}").add(number * MS + 1000 * (number + 1), "close")
        terminal = self.open(process.save(self.folder / "made.ttrace"))
        terminal.expect(r"↓p99.*p99, 28 s.*\n.*span 29\n(?s:.*)rows 1 to 12 of 30")
        terminal.press("r")
        terminal.expect(r"↑p99.*\n.*span 00\n")
        terminal.press("ss")
        terminal.expect(r"↓name\n.*span 29\n")
        terminal.press("\t" + END)
        terminal.expect(r"span 00\nrows 19 to 30 of 30")
        terminal.press("/q\x7fN 1\r")
        terminal.expect(r"name\n(.*span 1\d\n){10}\n(?s:.*)Filter: N 1")
        terminal.resize(12, 60)
        terminal.expect(r"max  kind(?s:.*)rows 1 to 4 of 10\n.*\n.*\nFilter: N 1")
        terminal.resize(1, 1)
        terminal.press("\r" + END + "q")
        self.assertEqual(terminal.wait(), 0)

    def test_a_terminal_without_utf8_gets_ascii(self):
        self.need_ncurses()
        terminal = self.open(self.twenty_seconds(), LC_ALL="C")
        terminal.expect(r"vp99(?s:.*)\^v choose")
        terminal.expect(r"____#__________=____  request")
        self.assertTrue(terminal.raw.isascii())

    def test_the_terminal_is_restored_however_it_ends(self):
        self.need_ncurses()
        limits = resource.getrlimit(resource.RLIMIT_CORE)
        resource.setrlimit(resource.RLIMIT_CORE, (0, limits[1]))
        self.addCleanup(resource.setrlimit, resource.RLIMIT_CORE, limits)
        path = self.twenty_seconds()
        numbers = signal.SIGTERM, signal.SIGHUP, signal.SIGUSR1, signal.SIGABRT
        for ending, status in [("q", 0), ("\x03", -signal.SIGINT)] + [(number, -number) for number in numbers]:
            with self.subTest(ending):
                terminal = self.open(path, TERM="xterm")
                terminal.expect("q quit")
                self.assertNotEqual(terminal.modes(), terminal.modes_before)
                if isinstance(ending, str):
                    terminal.press(ending)
                else:
                    terminal.process.send_signal(ending)
                self.assertEqual(terminal.wait(), status)
                self.assertEqual(terminal.modes(), terminal.modes_before)
                last = terminal.raw[terminal.raw.rindex(b"q quit"):]
                self.assertIn(b"\x1b[?1049l", last)
                self.assertIn(b"\x1b[?25h", last)

    def test_it_ends_with_its_terminal_even_under_nohup(self):
        self.need_ncurses()
        self.addCleanup(signal.signal, signal.SIGHUP, signal.signal(signal.SIGHUP, signal.SIG_IGN))
        terminal = self.open(self.twenty_seconds())
        terminal.expect("q quit")
        os.close(terminal.ours)
        terminal.ours = None
        self.assertEqual(terminal.process.wait(60), 0)
