"""Settings, printing and saving, and the pool's cap, each in a process of its own."""
import errno
import os
import re
import shutil
import socket
import subprocess
import unittest

import harness

LINE = re.compile(r"^ *(-?\d+\.\d) ns \(\+ *(-?\d+\.\d) ns\): (.*)$", re.MULTILINE)
PLAIN = not harness.SANITIZED and not harness.EMULATOR


def messages(text):
    return [match[2] for match in LINE.findall(text)]


class Scenes(harness.Case):
    def play(self, *script, **settings):
        env = {f"TIMETRACE_{name.upper()}": value for name, value in settings.items()}
        return self.execute(harness.built("tests/lib/runtime/programs/scenes") + list(script), env=env)


class Printing(Scenes):
    def test_lines_have_the_layout_of_perfutils(self):
        stamps = [1000, 1250, 1251, 123457000]
        text = self.play(*[word for stamp in stamps for word in ("at", stamp)], "print", clock="monotonic").stdout
        lines = text.splitlines()
        self.assertEqual(lines[:2], ["CYCLES_PER_SECOND 1000000000.000000", "START_CYCLES 1000"])
        self.assertIn("fallback clock", lines[2])
        self.assertEqual(lines[3:], ["%8.1f ns (+%6.1f ns): stamped" % (now - 1000, now - before)
                                     for before, now in zip([1000] + stamps, stamps)])

    def test_the_five_line_example_prints_at_exit(self):
        text = self.execute(harness.built("examples/hello")).stdout
        self.assertEqual(messages(text), ["Start of execution", "printed 13 bytes with printf"])

    def test_the_demo_answers_its_requests(self):
        text = self.execute(harness.built("examples/server") + ["40"], env={"TIMETRACE_OUTPUT": "-"}).stdout
        self.assertIn("[loop] begin request 40: increment key 280", messages(text))
        self.assertEqual(text.count("[loop] end request "), 40)

    def test_exit_prints_once(self):
        text = self.play("print-at-exit", "print-at-exit", "say", "once", output="-").stdout
        self.assertEqual(messages(text), ["once"])

    def test_an_event_is_one_line(self):
        text = self.play("name", "a]\nb", "say", "x\ny\033[0m", "each", 1, "in-turn", 1, "print").stdout
        self.assertEqual(messages(text)[0], "[a)\\nb] x\\ny\\x1b[0m")
        self.assertRegex(messages(text)[1], r"^\[\d+\] number 0$")

    def test_a_long_thread_name_is_cut(self):
        for length in 63, 64:
            text = self.play("name", "n" * length, "say", "x", "each", 1, "in-turn", 1, "print").stdout
            self.assertEqual(messages(text)[0], f"[{'n' * 63}] x")

    def test_the_locale_changes_nothing(self):
        (self.folder / "comma").write_text('LC_NUMERIC\ndecimal_point ","\nthousands_sep "."\ngrouping 3\n'
                                           "END LC_NUMERIC\n")
        if shutil.which("localedef"):
            self.execute(["localedef", "-c", "-i", "comma", "./commas"], status=None)
        result = self.execute(harness.built("tests/lib/runtime/programs/scenes") + ["locale", "", "real", "print"],
                              env={"LOCPATH": str(self.folder), "LC_NUMERIC": "commas", "LC_ALL": "", "LANG": ""})
        if "point ," not in result.stderr:
            self.skipTest("localedef cannot make a locale with a decimal comma here")
        self.assertEqual(messages(result.stdout), ["1234.50"])
        self.assertRegex(result.stdout, r"^CYCLES_PER_SECOND \d+\.\d{6}\n")

    def test_a_full_stdout_is_an_error(self):
        with open("/dev/full", "w") as full:
            result = subprocess.run(harness.built("tests/lib/runtime/programs/scenes") + ["say", "x", "print"],
                                    stdout=full, stderr=subprocess.PIPE, text=True, check=True)
        self.assertIn(f"status -{errno.ENOSPC}: cannot print the trace: No space left", result.stderr)


class Saving(Scenes):
    def test_a_saved_file_prints_as_the_process_does(self):
        own = self.play("name", "main", "say", "x", "each", 700, "in-turn", 2, "save", "t.ttrace", "print",
                        clock="monotonic").stdout
        self.assertEqual(len(messages(own)), 1401)
        self.assertEqual(self.timetrace("print", "t.ttrace").stdout, own)

    def test_an_unwritable_path_is_named_and_the_events_stay(self):
        result = self.play("say", "kept", "save", "no/such.ttrace", "save", "/dev/full", "save", ".", "print")
        self.assertIn(f'status -{errno.ENOENT}: cannot write "no/such.ttrace": No such file', result.stderr)
        self.assertIn(f'status -{errno.ENOSPC}: cannot write "/dev/full": No space left', result.stderr)
        self.assertIn(f'status -{errno.EISDIR}: cannot write ".": Is a directory', result.stderr)
        self.assertEqual(messages(result.stdout), ["kept"])

    def test_a_failed_write_leaves_the_earlier_file_whole(self):
        for name in "old.ttrace", "old.txt":
            (self.folder / name).write_text("earlier")
            result = self.play("each", 9000, "numbers", "file-limit", 20000, output=name)
            self.assertRegex(result.stderr, f'timetrace: cannot write ".*{name}": File too large')
            self.assertEqual((self.folder / name).read_text(), "earlier")
        self.assertEqual(sorted(os.listdir(self.folder)), ["old.ttrace", "old.txt"])

    def test_output_replaces_a_file_through_a_link_and_ignores_chdir(self):
        (self.folder / "real.txt").write_text("earlier")
        (self.folder / "real.txt").chmod(0o600)
        (self.folder / "link.txt").symlink_to("real.txt")
        self.play("say", "x", "chdir", "/", output="link.txt")
        self.assertEqual(messages((self.folder / "real.txt").read_text()), ["x"])
        self.assertEqual((self.folder / "real.txt").stat().st_mode & 0o777, 0o600)

    def test_paths_expand(self):
        result = self.execute(harness.built("tests/lib/runtime/programs/scenes") + ["say", "x", "pid"],
                              env={"TIMETRACE_OUTPUT": "%h-%q{RANK}-%p-100%%.ttrace", "RANK": "3%p"})
        name = f"{socket.gethostname()}-3%p-{result.stderr.split()[1]}-100%.ttrace"
        self.assertEqual(messages(self.timetrace("print", name).stdout), ["x"])

    def test_the_command_leaves_the_output_setting_alone(self):
        self.play("say", "x", output="t.ttrace")
        for _ in range(2):
            text = self.timetrace("print", "t.ttrace", env={"TIMETRACE_OUTPUT": "t.ttrace"}).stdout
            self.assertEqual(messages(text), ["x"])


class Settings(Scenes):
    def test_a_bad_value_gets_one_line_and_the_default(self):
        bad = {"ring": ["lots", "8191", "65G", "-1"], "memory": ["0"], "keep": ["257", "x"], "clock": ["sun"],
               "enabled": ["2"], "output": ["%z", "%q{X", "x" * 5000], "live": ["-"], "counters": ["cylces"]}
        for name, values in bad.items():
            for value in values:
                with self.subTest(name=name, value=value):
                    result = self.play("print-at-exit", "say", "x", **{name: value})
                    self.assertRegex(result.stderr, f"^timetrace: ignoring TIMETRACE_{name.upper()}=[^\n]*\n$")
                    self.assertEqual(messages(result.stdout), ["x"])

    def test_values_at_the_limits_and_as_people_type_them_are_taken(self):
        for settings in ({"ring": "8192", "keep": "256", "memory": "8k"}, {"ring": "64GiB", "clock": "Cycles"},
                         {"ring": " 1.5 mb\r", "enabled": "yes", "keep": "0", "counters": ""}):
            result = self.play("print-at-exit", "say", "x", **settings)
            self.assertEqual((result.stderr, messages(result.stdout)), ("", ["x"]))

    def test_the_environment_wins(self):
        script = ["set", "ring", "8K", "each", 2000, "numbers", "print"]
        self.assertIn("overwritten", self.play(*script).stdout)
        self.assertEqual(len(messages(self.play(*script, ring="1M").stdout)), 2000)

    def test_set_names_its_failure(self):
        errors = self.play("set", "rnig", "1M", "set", "ring", "big", "say", "x", "set", "memory", "1M").stderr
        self.assertIn(f'-{errno.EINVAL}: there is no setting "rnig"', errors)
        self.assertIn(f'-{errno.EINVAL}: cannot set ring to "big": it must be a size', errors)
        self.assertIn(f'-{errno.EBUSY}: cannot set memory to "1M": recording has begun', errors)

    def test_enabled_0_starts_frozen(self):
        self.assertEqual(messages(self.play("say", "a", "resume", "say", "b", "print", enabled="0").stdout), ["b"])
        script = ["set", "enabled", "0", "say", "a", "set", "enabled", "1", "say", "b", "print"]
        self.assertEqual(messages(self.play(*script).stdout), ["b"])


class Pool(Scenes):
    def test_an_exhausted_pool_counts_what_it_drops(self):
        text = self.play("each", 10, "together", 24, "print", memory="64K").stdout
        self.assertEqual(len(messages(text)), 160)
        self.assertIn("# lost: 80 events were dropped", text)
        self.assertIn("raise TIMETRACE_MEMORY", text)

    def test_exited_threads_make_way_oldest_first_with_a_note(self):
        text = self.play("each", 1, "in-turn", 10, "say", "middle", "in-turn", 15, "print", memory="64K").stdout
        self.assertEqual([line.split("] ")[1] for line in messages(text)], ["middle"] + ["number 0"] * 15)
        self.assertIn("all events of 10 exited threads were overwritten", text)

    def test_a_greedy_thread_leaves_room_for_a_late_one(self):
        text = self.play("each", 200000, "numbers", "each", 1, "together", 4, "print", memory="1M", ring="1M").stdout
        self.assertEqual(text.count("] number 0\n"), 4)

    def test_ten_thousand_short_threads_keep_every_event_in_100_mib(self):
        count = 10000 if PLAIN else 500
        result = self.play("each", 10, "in-turn", count, "print", "peak")
        self.assertEqual(len(messages(result.stdout)), 10 * count)
        self.assertNotIn("# lost", result.stdout)
        if PLAIN:
            self.assertLess(int(re.search(r"VmHWM:\s*(\d+)", result.stderr)[1]), 100 << 10)

    @unittest.skipUnless(PLAIN, "sanitizers and emulators fault in pages of their own")
    def test_naming_a_thread_readies_its_ring(self):
        def faults(*start):
            errors = self.play(*start, "each", 400000, "faults", "numbers", "faults", ring="4M").stderr
            before, after = map(int, re.findall(r"faults (\d+)", errors))
            return after - before
        self.assertLess(faults("name", "ready"), 20)
        self.assertGreater(faults("say", "x"), (4 << 20) // os.sysconf("SC_PAGE_SIZE") // 2)
