import os
import re
import signal

import harness
from tests.tool.launch import runs
from tests.tool.launch.runs import RUN, subject

ONE_CPU = ["--cpu", str(min(os.sched_getaffinity(0)))]


class Sched(runs.Case):
    def off_cpu(self, cause):
        return [float(time) for time in re.findall(rf"{cause} off the CPU for ([\d.]+) ns", self.printed())]

    def splits_steps(self):
        rows = harness.csv_rows(self.timetrace("export", "-o-", "--format=csv", "timetrace.ttrace").stdout)
        steps = [row for row in rows if row["step_ns"]]
        self.assertTrue(steps)
        return any(row["off_cpu_ns"] for row in steps)

    def test_a_sleep_in_a_grandchild_shows_as_blocked(self):
        self.need_perf()
        for options in ([], ["--stream"]):
            result = self.launch("--sched", *options, "sh", "-c", '"$@"; true', "sh",
                                 *subject("record 1 sleep 200"))
            self.assertTrue(0.2e8 < max(self.off_cpu("blocked")) < int(result.stdout) * 1.001)
            self.assertTrue(self.splits_steps())

    def test_threads_on_one_cpu_preempt_each_other(self):
        self.need_perf()
        self.launch("--sched", *ONE_CPU, *subject("compete 40"))
        self.assertTrue(self.off_cpu("preempted"))

    def test_processes_that_record_nothing_take_no_room(self):
        self.need_perf()
        self.launch("--sched", *ONE_CPU, *subject("bounce 2000"), env={"TIMETRACE_ENABLED": "0"})
        self.assertLessEqual((self.folder / "timetrace.ttrace").stat().st_size, 4 * 4096)

    def test_lost_switches_get_a_note_and_do_not_pass_for_time_on_the_cpu(self):
        self.need_perf()
        process = self.start("--sched", *ONE_CPU, *subject("say 0 read 0 bounce 12000 say 0"))
        self.hear(process)
        process.send_signal(signal.SIGSTOP)
        os.waitpid(process.pid, os.WUNTRACED)
        self.tell(process)
        self.hear(process)
        process.send_signal(signal.SIGCONT)
        self.finish(process)
        self.assertIn("were lost", self.printed())
        self.assertFalse(self.splits_steps())

    def test_a_refusal_is_explained_and_the_run_goes_on(self):
        result = self.execute(subject("sandbox 0 exec 0") + RUN + ["--sched"] + subject("record 2"),
                              env=self.env)
        if "context switches" not in result.stderr and "no seccomp" in result.stderr:
            self.skipTest("without seccomp, nothing here makes the kernel refuse")
        self.assertRegex(result.stderr, "context switches are not recorded: .*perf_event")
        self.assertEqual(self.numbers(), [0, 1])
        self.assertIn("context switches are not recorded: ", self.printed())
