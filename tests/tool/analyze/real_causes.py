"""`run --all` and `slow` on programs with no trace points: `make test-causes`."""
import os
import re
import shutil
import socket

import harness


class Case(harness.Case):
    def setUp(self):
        super().setUp()
        self.need_perf()

    def insist(self, run, pattern):
        """Other programs may take the CPUs for a while. Then `slow` is right to say so, and it gets another run."""
        for _ in range(4):
            shown = self.shown = run()
            paragraph = shown.splitlines()[0]
            self.assertNotIn("decoy", paragraph, shown)
            if re.search(pattern, paragraph) or not re.search("short of CPUs|no cause is named|preempted", paragraph):
                break
        self.assertRegex(paragraph, pattern, shown)
        self.assertIn("These are the turns of the event loop", shown)


class Planted(Case):
    def expect(self, cause, pattern):
        def run():
            self.timetrace("run", "--all", "--", *harness.built("tests/tool/analyze/programs/culprits"), cause)
            return self.timetrace("slow", "timetrace.ttrace").stdout
        self.insist(run, pattern)

    def test_on_the_cpu(self):
        self.expect("cpu", "is on the CPU in rebuild_index")

    def test_in_a_sleep(self):
        self.expect("sleep", r"of that is asleep in usleep at back_off \(culprits.c:\d+\)\.")

    def test_in_a_read(self):
        self.expect("read", r"of that is in read on pipe\S* at ask_backend \(culprits.c:\d+\)")

    def test_behind_a_lock(self):
        self.expect("lock", r"of that is blocked on table_lock at look_up \(culprits.c:\d+\), held by thread helper, "
                            "which was .*on the CPU in compute, under rebuild_index")

    def test_behind_a_chain_of_two_locks(self):
        self.expect("chain", "of that is blocked on table_lock at look_up .*, held by thread helper, which was .*"
                             "blocked on log_lock at append_to_log .*, held by thread logger, which was .*"
                             "asleep in usleep at back_off")

    def test_from_too_few_cpus(self):
        self.expect("crowd", "the machine is short of CPUs")

    def test_with_none_planted_no_code_is_blamed(self):
        self.expect("none", "no cause is named|the machine is short of CPUs")
        self.assertNotIn("Path:", self.shown)


class Redis(Case):
    def scenario(self, *options):
        with socket.socket() as probe:
            probe.bind(("127.0.0.1", 0))
            port = probe.getsockname()[1]
        env = {"PORT": str(port), "PATH": f"{harness.BUILD}:{os.environ['PATH']}"}
        return self.execute([harness.ROOT / "examples/redis.sh", "redis.ttrace", *options], env=env).stdout

    def test_a_rare_keys_is_named_whether_or_not_the_run_is_streamed(self):
        self.assertTrue(shutil.which("redis-server"), "install Debian's redis-server")
        for options in [], ["--stream"]:
            with self.subTest(options=options):
                self.insist(lambda: self.scenario(*options), r"is on the CPU in .*\bkeysCommand\b")
