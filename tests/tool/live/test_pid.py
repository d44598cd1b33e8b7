"""--pid: reading a process that is running."""
import os
import shutil

import harness
from tests.tool.live import patients


class Pid(patients.Case):
    def setUp(self):
        super().setUp()
        self.need_ptrace()

    def test_every_command_reads_a_process_that_has_no_settings(self):
        pid = self.start("items 3000").pid
        self.assertEqual(self.items("--pid", pid), list(range(3000)))
        [row] = harness.csv_rows(self.timetrace("summary", "--pid", pid, "--format", "csv").stdout)
        self.assertEqual(row["count"], "2999")
        self.assertIn("item %u", self.timetrace("slow", "--pid", pid, "--from", "item", "--to", "item").stdout)
        self.timetrace("report", "--pid", pid, "-o", "page.html")
        self.assertIn(f"--pid {pid}", (self.folder / "page.html").read_text(encoding="utf-8"))
        self.timetrace("export", "--pid", pid, "-o", "copy.ttrace")
        self.assertEqual(self.items("copy.ttrace"), list(range(3000)))
        self.assertIn("item %u", self.timetrace("diff", "copy.ttrace", "--pid", pid).stdout)

    def test_a_static_and_stripped_program(self):
        program = harness.BUILD / "tests/tool/live/static_patient"
        if not program.exists():
            self.skipTest("a sanitizer cannot be linked statically")
        patient = self.start(command=[program])
        self.assertIn("holds the library, but has recorded nothing yet", self.refusal("print", "--pid", patient.pid))
        self.assertEqual(self.items("--pid", patient.order("items 5").pid), list(range(5)))

    def test_a_pool_that_has_grown_since_it_was_made(self):
        pid = self.start("items 60000", ring="4M").pid
        self.assertEqual(self.items("--pid", pid), list(range(60000)))

    def test_the_rate_is_measured_up_to_now(self):
        """A process with one event has only two anchors, which may be microseconds apart."""
        first, second = self.start("items 1").pid, self.start("items 1", clock="monotonic").pid
        rates = {self.timetrace("print", "--pid", first).stdout.split()[1] for _ in range(4)}
        self.assertTrue(len(rates) > 1 or rates == {"1000000000.000000"}, rates)
        self.assertEqual(self.timetrace("print", "--pid", second).stdout.split()[1], "1000000000.000000")

    def test_a_live_file_is_used_even_after_it_is_removed_and_counts_once(self):
        pid = self.start("items 5", live="live.ttrace").pid
        self.assertEqual(self.items("--pid", pid, "--pid", pid, "live.ttrace"), list(range(5)))
        (self.folder / "live.ttrace").unlink()
        self.assertEqual(self.items("--pid", pid), list(range(5)))

    def test_each_copy_of_the_library_is_read(self):
        pid = self.start("items 2", f"load {harness.BUILD}/tests/lib/runtime/static_plugin.so").pid
        self.assertEqual(self.items("--pid", pid), [0, 1])
        self.assertEqual(self.items("--pid", pid, series=3), list(range(5)))

    def test_a_child_is_never_given_its_parents_events(self):
        for how in ("handlers", "bare"):
            for settings in ({}, {"live": f"{how}.ttrace"}):
                with self.subTest(how=how, **settings):
                    patient = self.start("mark parent", **settings)
                    parent, child = patient.pid, patient.order(f"fork {how}").pid
                    self.assertIn("has recorded nothing", self.refusal("print", "--pid", child))
                    patient.order("mark child")
                    self.assertEqual((self.marks("--pid", parent), self.marks("--pid", child)), (["parent"], ["child"]))

    def test_a_process_whose_main_thread_has_left(self):
        self.assertEqual(self.marks("--pid", self.start("mark early", "leave_main", "mark late").pid),
                         ["early", "late"])

    def test_a_process_that_has_become_another_program_or_exited(self):
        patient = self.start("items 1")
        print("exec cat", file=patient.process.stdin, flush=True)
        while os.path.basename(os.readlink(f"/proc/{patient.pid}/exe")) == "patient":
            os.sched_yield()
        patient.order(str(patient.pid))
        self.assertIn("does not hold the timetrace library", self.refusal("print", "--pid", patient.pid))
        patient.process.stdin.close()
        os.waitid(os.P_PID, patient.pid, os.WEXITED | os.WNOWAIT)
        self.assertIn("has exited", self.refusal("print", "--pid", patient.pid))

    def test_a_pid_that_is_none(self):
        self.assertIn("there is no process 2147483647", self.refusal("print", "--pid", 2**31 - 1))
        for word in ("0", "-1", "12 34", "redis", "", str(2**32 + 1)):
            self.assertIn("--pid must be the id of one process", self.refusal("print", "--pid", word))

    def test_a_process_in_a_pid_namespace(self):
        unshare = ["unshare", "--user", "--map-root-user", "--pid", "--fork"]
        if not shutil.which("unshare") or self.execute(unshare + ["true"], status=None).returncode:
            self.skipTest("there are no user namespaces here")
        patient = self.start("mark inside", command=unshare + [patients.PATIENT])
        self.assertEqual(patient.pid, 1)
        [outer] = self.children(patient.process.pid)
        self.assertEqual(self.marks("--pid", outer), ["inside"])
        self.assertIn("knows itself as process 1", self.timetrace("print", "--pid", outer).stdout)

    def children(self, parent):
        for pid in filter(str.isdigit, os.listdir("/proc")):
            try:
                with open(f"/proc/{pid}/stat", "rb") as stat:
                    if int(stat.read().rpartition(b")")[2].split()[1]) == parent:
                        yield pid
            except OSError:
                continue

    def test_a_refusal_names_its_remedy(self):
        drop = ["setpriv", "--bounding-set", "-all", "--inh-caps", "-all"] if os.geteuid() == 0 else []
        if drop and (not shutil.which("setpriv") or self.execute(drop + ["true"], status=None).returncode):
            self.skipTest("root cannot give up its capabilities here")
        pid = self.start("items 1", "hide").pid
        result = self.execute(drop + harness.TIMETRACE + ["print", "--pid", pid], status=2)
        self.assertRegex(result.stderr,
                         "ptrace rules close the memory .*(CAP_SYS_PTRACE|undumpable; run timetrace with sudo)")
