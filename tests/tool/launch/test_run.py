import os
import re
import resource
import shlex
import shutil
import signal
import subprocess
import unittest

import harness
from tests.tool.launch import runs
from tests.tool.launch.runs import RUN, subject


class Endings(runs.Case):
    def test_every_ending_keeps_every_event_and_gives_its_status(self):
        for ending, status in [("", 0), ("exit 7", 7), ("raise 9", 137), ("raise 6", 134), ("raise 11", 139)]:
            with self.subTest(ending):
                result = self.launch("--", *subject(f"record 1000 {ending}"), status=status,
                                     preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_CORE, (0, 0)))
                self.assertRegex(result.stderr, r"wrote timetrace.ttrace \(\d+ KiB, 1 process\)")
                self.assertEqual(self.numbers(), list(range(1000)))

    def test_the_status_survives_an_ignored_sigchld(self):
        self.launch(*subject("exit 7"), status=7,
                    preexec_fn=lambda: signal.signal(signal.SIGCHLD, signal.SIG_IGN))

    def test_forks_and_execs_are_followed(self):
        result = self.launch(*subject("record 2 fork 3 exec 0"), *subject("record 3"))
        self.assertIn("5 processes", result.stderr)
        self.assertEqual(self.numbers(), [0, 1, 0, 1, 2])
        self.assertEqual(self.numbers("child"), [2, 1, 0])

    def test_files_of_ended_processes_are_released_during_the_run(self):
        self.need_leases()
        self.launch(*subject("record 1 fork 60 files 1 record 1"))
        self.assertEqual(self.numbers("child"), list(reversed(range(60))))
        self.assertEqual(self.numbers(), [0, 1])

    def test_times_agree_with_the_kernel_after_a_kill(self):
        for clock in ("auto", "monotonic"):
            result = self.launch(*subject("record 1 sleep 30 raise 9"), status=137,
                                 env={"TIMETRACE_CLOCK": clock})
            step = float(re.search(r"\+ *([\d.]+) ns\): after sleep", self.printed())[1])
            self.assertTrue(29.9e6 < step < int(result.stdout) * 1.001, (step, result.stdout))

    @unittest.skipIf(harness.EMULATOR, "the emulator has no subreapers")
    def test_a_daemon_is_waited_for_even_before_its_first_event(self):
        process = self.start(*subject("record 1 detach 1 read 0 record 2"))
        self.assertTrue(any("waiting for the processes" in line for line in process.stderr))
        self.finish(process)
        self.assertEqual(self.numbers(), [0, 1, 2])

    @unittest.skipIf(harness.EMULATOR, "the emulator has no subreapers")
    def test_a_leftover_without_the_library_is_not_waited_for(self):
        process = self.start("sh", "-c",
                             "exec 3<&0; cat <&3 >/dev/null 2>&1 & " + shlex.join(subject("record 1")))
        self.assertEqual(process.wait(120), 0)
        self.assertIn("were still running", self.printed())

    @unittest.skipIf(harness.EMULATOR, "the emulator has no subreapers")
    def test_a_signal_ends_the_wait_for_a_daemon(self):
        process = self.start(*subject("detach 1 record 5 say 0 read 0"))
        self.hear(process)
        process.terminate()
        self.assertIn(process.wait(120), (0, 143))
        self.assertEqual(self.numbers(), list(range(5)))
        self.assertIn("were still running", self.printed())


class Signals(runs.Case):
    def test_signals_are_forwarded(self):
        for number in (signal.SIGTERM, signal.SIGHUP, signal.SIGUSR1):
            process = self.start(*subject("record 3 say 0 read 0"),
                                 preexec_fn=lambda: signal.signal(signal.SIGHUP, signal.SIG_DFL))
            self.hear(process)
            process.send_signal(number)
            self.assertEqual(process.wait(120), 128 + number)
            self.assertEqual(self.numbers(), [0, 1, 2])

    def test_ctrl_c_arrives_once(self):
        terminal, side = harness.open_terminal()
        self.addCleanup(os.close, terminal)
        name = os.ttyname(side)
        process = self.start(*subject("catch 2 catch 10 say 0 read 0"), start_new_session=True,
                             preexec_fn=lambda: os.close(os.open(name, os.O_RDWR)))
        os.close(side)
        self.hear(process)
        # Stopped, so that a second SIGINT could not merge with the first.
        process.send_signal(signal.SIGSTOP)
        os.waitpid(process.pid, os.WUNTRACED)
        os.write(terminal, b"\x03")
        self.assertEqual(process.stdout.readline(), "caught\n")
        process.send_signal(signal.SIGCONT)
        process.send_signal(signal.SIGUSR1)
        self.assertEqual(process.stdout.readline(), "caught\n")
        self.finish(process)
        self.assertEqual(self.numbers("signal"), [2, 10])

    @unittest.skipIf(harness.EMULATOR, "the emulator keeps signals of its own")
    def test_the_command_inherits_only_what_it_would_have(self):
        for command in (["grep", "^Sig[BI]", "/proc/self/status"], ["ls", "/proc/self/fd"]):
            self.assertEqual(self.launch("--sched", *command).stdout, self.execute(command).stdout)


class Starting(runs.Case):
    def test_stdin_stdout_and_arguments_are_the_commands(self):
        result = self.launch("sh", "-c", 'cat; echo "$@"', "sh", "--help", "-o", input="text\n")
        self.assertEqual(result.stdout, "text\n--help -o\n")

    def test_a_closed_stderr_does_not_become_the_trace(self):
        self.execute(["sh", "-c", '"$@" <&- >&- 2>&-', "sh", *RUN, *subject("record 3")],
                     env={"TIMETRACE_LIVE": "/absent"})
        self.assertEqual(self.numbers(), [0, 1, 2])
        self.assertNotIn("damaged", self.printed())

    def test_a_command_that_cannot_start_leaves_the_old_trace(self):
        (self.folder / "timetrace.ttrace").write_text("old")
        (self.folder / "plain").touch()
        for name, status, cause in [("./absent", 127, "no such file"), ("./plain", 126, "ermission denied")]:
            self.assertIn(cause, self.launch(name, status=status).stderr)
        self.assertIn("write ./plain", self.launch("plain", status=127, env={"PATH": os.defpath}).stderr)
        self.assertEqual((self.folder / "timetrace.ttrace").read_text(), "old")

    def test_bad_options_are_refused_before_the_command_starts(self):
        causes = {"--ring 8191": "8K to 64G", "--ring 65537M": "8K to 64G", "--ring x": "--ring",
                  "--counters cylces": "cylces", "--cpu 8191": "8191", "--cpu 1-": "1-",
                  "-o absent/x": "create its folder", "-o .": "directory", "-o -": "stdout",
                  "-o /dev/full": "space", "-o x.json": "timetrace export", "-o x.html": "timetrace report",
                  "-o 5%.ttrace": "%%"}
        for options, cause in causes.items():
            with self.subTest(options):
                result = self.launch(*options.split(), "echo", "started", status=2)
                self.assertIn(cause, result.stderr)
                self.assertEqual(result.stdout, "")
        self.assertIn("name a command", self.launch(status=2).stderr)

    def test_the_trace_never_replaces_a_program(self):
        program = self.folder / "server"
        program.write_text("#!/bin/sh\n")
        program.chmod(0o755)
        self.assertIn("is a program", self.launch("-o", "server", "./server", status=2).stderr)
        self.assertEqual(program.read_text(), "#!/bin/sh\n")

    def test_each_rank_can_have_its_own_trace(self):
        self.launch("-o", "rank%q{RANK}%%.ttrace", *subject("record 2"), env={"RANK": "3"})
        self.assertEqual(self.numbers("event", "rank3%.ttrace"), [0, 1])

    def test_a_fatal_signal_is_named_and_an_exit_status_is_not_taken_for_one(self):
        self.assertIn("ended by signal 9 (Killed)", self.launch("sh", "-c", "kill -9 $$", status=137).stderr)
        self.assertNotIn("signal", self.launch("sh", "-c", "exit 137", status=137).stderr)

    def test_silence_is_explained(self):
        self.assertIn("TIMETRACE_DISABLE", self.launch("true").stderr)
        result = self.launch(*subject("record 1"), env={"TIMETRACE_ENABLED": "0"})
        self.assertIn("TIMETRACE_ENABLED is off", result.stderr)
        result = self.launch(*subject("record 1"), env={"TIMETRACE_SITES": "-*,+misspelt"})
        self.assertIn("TIMETRACE_SITES may have left no site on", result.stderr)

    def test_the_command_is_pinned_and_timetrace_moves_away(self):
        cpus = os.sched_getaffinity(0)
        process = self.start("--cpu", str(max(cpus)), *subject("say 0 read 0"))
        self.assertEqual(os.sched_getaffinity(self.hear(process)), {max(cpus)})
        self.assertEqual(max(cpus) in os.sched_getaffinity(process.pid), len(cpus) == 1)
        self.finish(process)

    def test_the_ring_option_wins_and_the_cap_makes_room_for_it(self):
        result = self.launch("--ring", "8K", *subject("record 2000"))
        self.assertIn("older events were overwritten", result.stderr)
        self.assertLess(len(self.numbers()), 600)
        result = self.launch("--ring", "1M", *subject("record 60000"),
                             env={"TIMETRACE_RING": "8K", "TIMETRACE_MEMORY": "64K"})
        self.assertIn("raising TIMETRACE_MEMORY", result.stderr)
        self.assertEqual(self.numbers(), list(range(60000)))
        for ring, least in [("1G", 1 << 20), ("64G", 64 << 20)]:
            memory = self.launch("--ring", ring, "printenv", "TIMETRACE_MEMORY").stdout
            self.assertGreaterEqual(int(memory.strip("K\n")), least)

    def test_no_variable_is_set_without_need(self):
        names = re.findall(r"^TIMETRACE_\w+", self.launch("env").stdout, re.MULTILINE)
        self.assertEqual(names, ["TIMETRACE_LIVE"])

    def test_a_file_of_counters_is_found_from_another_folder(self):
        (self.folder / "list").write_text("page-faults\n")
        self.launch("--counters", "@list", "sh", "-c", 'cd /; "$@"', "sh", *subject("record 2"))
        self.assertIn("page-faults", self.printed())

    def test_a_nested_run_keeps_its_own_events(self):
        self.launch(*subject("record 2 exec 0"), *RUN, "-o", "inner.ttrace", *subject("record 3"))
        self.assertEqual(self.numbers(), [0, 1])
        self.assertEqual(self.numbers("event", "inner.ttrace"), [0, 1, 2])

    def test_the_default_folder_is_removed(self):
        result = self.launch("sh", "-c", 'echo "$TIMETRACE_LIVE"; "$@"', "sh", *subject("record 1"),
                             env={"TIMETRACE_LIVE": "some.ttrace"})
        self.assertIn('ignoring TIMETRACE_LIVE="some.ttrace"', result.stderr)
        self.assertEqual(self.numbers(), [0])
        self.assertFalse(os.path.exists(os.path.dirname(result.stdout.rstrip("/\n"))))

    def test_a_percent_sign_in_the_folder_is_not_expanded(self):
        (self.folder / "%x").mkdir()
        self.launch(*subject("record 1"), env={"TIMETRACE_LIVE": "%x"})
        self.assertEqual(self.numbers(), [0])

    @unittest.skipUnless(os.geteuid() == 0, "only root can change user")
    def test_a_command_may_change_user(self):
        result = self.launch(*subject("user 65534 record 3"), env={"TIMETRACE_LIVE": ""}, status=None)
        if result.returncode == 97:
            self.skipTest("this namespace has no other user")
        self.assertEqual(result.returncode, 0, result.stderr)
        self.assertEqual(self.numbers(), [0, 1, 2])


class Mishaps(runs.Case):
    def kept_files(self, errors):
        folder = re.search(r"`timetrace print (.*)/\*.ttrace`", errors)[1]
        return [os.path.join(folder, name) for name in sorted(os.listdir(folder))]

    def in_own_mounts(self, script, *arguments, **options):
        probe = ["unshare", "-rm", "mount", "-t", "tmpfs", "none", str(self.live)]
        if not shutil.which("unshare") or subprocess.run(probe, capture_output=True).returncode:
            self.skipTest("a private mount namespace is refused here")
        return self.execute(["unshare", "-rm", "sh", "-ec", script, "sh", *RUN, *arguments], **options)

    def test_the_result_survives_the_removal_of_its_temporary_file(self):
        self.launch(*subject("record 3 exec 0"), "sh", "-c", "rm .timetrace-*")
        self.assertEqual(self.numbers(), [0, 1, 2])

    def test_events_are_kept_when_the_results_folder_has_gone(self):
        self.need_leases()
        (self.folder / "out").mkdir()
        process = self.start("-o", "out/x.ttrace", *subject("fork 1 record 3 files 1 say 0 read 0"))
        self.hear(process)
        shutil.rmtree(self.folder / "out")
        errors = self.finish(process, 2)
        self.assertIn('cannot write "out/x.ttrace"', errors)
        self.assertEqual(set(self.numbers("event", *self.kept_files(errors))), {0, 1, 2})
        self.assertEqual(set(self.numbers("child", *self.kept_files(errors))), {0})
        shutil.rmtree(next(self.live.iterdir()))

    def test_live_files_are_kept_when_the_disk_fills(self):
        for options in ([], ["--stream"]):
            script = 'mkdir -p out; mount -t tmpfs -o size=64k none out; "$@"'
            result = self.in_own_mounts(script, *options, "-o", "out/x", *subject("record 15000 exit 5"),
                                        env=self.env, status=5)
            self.assertIn("free some space", result.stderr)
            self.assertEqual(self.numbers("event", *self.kept_files(result.stderr)), list(range(15000)))
            shutil.rmtree(next(self.live.iterdir()))

    def test_what_was_collected_before_the_disk_filled_is_kept(self):
        self.need_leases()
        script = 'mkdir out; mount -t tmpfs -o size=64k none out; "$@" || s=$?; cp out/x.partial .; exit $s'
        result = self.in_own_mounts(script, "-o", "out/x", *subject("fork 1 files 0 record 15000"),
                                    env=self.env, status=2)
        self.assertIn('kept in "x.partial"', result.stderr)
        self.assertEqual(self.numbers("child", "x.partial"), [0])
        self.assertEqual(self.numbers("event", *self.kept_files(result.stderr)), list(range(15000)))
        shutil.rmtree(next(self.live.iterdir()))

    def test_a_full_dev_shm_is_passed_over(self):
        result = self.in_own_mounts('mount -t tmpfs -o size=4k none /dev/shm; "$@"', *subject("record 3"),
                                    env={"XDG_RUNTIME_DIR": str(self.live)})
        self.assertIn("/dev/shm is full", result.stderr)
        self.assertEqual(self.numbers(), [0, 1, 2])

    @unittest.skipIf(harness.EMULATOR, "the emulator only pretends to reserve pages with madvise")
    def test_a_tmpfs_that_fills_shortens_the_history_with_a_note(self):
        script = 'mount -t tmpfs -o size=256k none "$TIMETRACE_LIVE"; "$@"'
        result = self.in_own_mounts(script, "--ring", "1M", *subject("record 50000"), env=self.env)
        self.assertIn("will not fit", result.stderr)
        self.assertEqual(self.numbers()[-1], 49999)
        self.assertIn("a full tmpfs", self.printed())

    def test_a_truncated_live_file_costs_only_its_own_events(self):
        for options, size in [([], 0), (["--stream"], 0), (["--stream"], 12288)]:
            process = self.start(*options, *subject("fork 1 record 5000 nap 70000 say 0 read 0 exit 0"))
            pid = self.hear(process)
            os.truncate(next(self.live.glob(f"*/*/{pid}.ttrace")), size)
            self.assertIn("1 live file was truncated", self.finish(process))
            self.assertEqual(self.numbers("child"), [0])
