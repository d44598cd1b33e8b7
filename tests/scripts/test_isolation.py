"""The isolation scripts on made-up trees. `make test-guest` runs them against a real kernel."""
import argparse
import contextlib
import errno
import importlib
import io
import os
import runpy
import shutil
import signal
import sys
from unittest import mock

import harness
from trees import CPU, Tree, adjacent, apart

SCRIPTS = harness.ROOT / "scripts"
sys.path.insert(0, str(SCRIPTS))
base, cores, hotplug = (importlib.import_module(f"isolation_{name}") for name in ("base", "cores", "hotplug"))

TOP = "sys/fs/cgroup"
V2 = {"proc/mounts": "sysfs /sys sysfs rw 0 0\ncgroup2 /sys/fs/cgroup cgroup2 rw 0 0",
      "proc/7/cgroup": "0::/user", "proc/8/cgroup": "0::/a job", "run/other": "",
      f"{TOP}/cgroup.controllers": "cpuset cpu", f"{TOP}/cgroup.subtree_control": "cpuset",
      f"{TOP}/cpuset.cpus.effective": "0-7", f"{TOP}/cgroup.procs": "1", f"{TOP}/user/cgroup.procs": "7",
      f"{TOP}/user/cpuset.cpus": "", f"{TOP}/a job/cgroup.procs": "8", f"{TOP}/a job/cpuset.cpus": "1-5"}
V1 = {"proc/mounts": "none /sys/fs/cgroup cgroup rw,cpuset 0 0",
      "proc/7/cgroup": "2:cpu:/x\n1:cpuset:/", "run/other": "",
      f"{TOP}/cpuset.cpus": "0-7", f"{TOP}/cpuset.mems": "0", f"{TOP}/tasks": "1\n7",
      f"{TOP}/a job/cpuset.cpus": "1-5", f"{TOP}/a job/step/cpuset.cpus": "1-4"}


class Killed(BaseException):
    pass


class Kernel(base.Machine):
    """Makes a tree act as cgroupfs does, and calls `trouble` in place of change number `trouble_at`."""

    def __init__(self, tree, trouble_at=-1, trouble=None):
        super().__init__(str(tree.root))
        self.tree, self.trouble_at, self.trouble, self.changes = tree, trouble_at, trouble, 0

    def count(self):
        self.changes += 1
        if self.changes - 1 == self.trouble_at:
            self.trouble()

    def write(self, path, text):
        self.count()
        folder, name = os.path.split(path)
        if name == "cgroup.subtree_control":
            text = "cpuset" if text == "+cpuset" else ""
        if name in ("tasks", "cgroup.procs"):
            name = "tasks" if self.exists(f"/{TOP}/tasks") else name
            for members in (self.tree.root / TOP).rglob(name):
                members.write_text("\n".join(task for task in members.read_text().split() if task != text))
            if self.exists(f"/proc/{text}") and name != "tasks":
                self.tree.write({f"proc/{text}/cgroup": f"0::{folder[len(TOP) + 1:]}"})
            path = f"{folder}/{name}"
            text = "\n".join(sorted([text, *(self.read(path).split() if self.exists(path) else [])]))
        super().write(path, text)

    def make_folder(self, path):
        self.count()
        super().make_folder(path)

    def remove_folder(self, path):
        for name in "tasks", "cgroup.procs":
            if self.exists(f"{path}/{name}") and self.read(f"{path}/{name}"):
                fail()
        shutil.rmtree(self.root + path)


def fail():
    raise OSError(errno.EBUSY, "busy")


def die():
    raise Killed()


class Case(harness.Case):
    def setUp(self):
        """The trees are in memory if they can be, since on a disk each file that is replaced is flushed."""
        with mock.patch("tempfile.tempdir", "/dev/shm" if os.access("/dev/shm", os.W_OK) else None):
            super().setUp()

    def script(self, name, *arguments, status=0):
        result = self.execute([SCRIPTS / name, "--sysroot", self.tree.root, *arguments], status=status)
        return (result.stderr if status else result.stdout).strip()

    def rehearse(self, name, *arguments, status=0):
        """Runs a Python script that is to change nothing, without the wait for a new interpreter."""
        before, said = self.tree.snapshot(), io.StringIO()
        with mock.patch("sys.argv", [name, "--sysroot", str(self.tree.root), "--dry-run", *arguments]):
            with (contextlib.redirect_stderr if status else contextlib.redirect_stdout)(said):
                with self.assertRaises(SystemExit) as ending:
                    runpy.run_path(str(SCRIPTS / name), run_name="__main__")
        self.assertEqual((ending.exception.code, self.tree.snapshot()), (status, before))
        return said.getvalue().strip()

    def call(self, action, kernel=None, **options):
        """In this process, so that the kernel can be a model."""
        mask = signal.pthread_sigmask(signal.SIG_BLOCK, [])
        try:
            with contextlib.redirect_stdout(io.StringIO()):
                action(kernel or Kernel(self.tree), argparse.Namespace(dry_run=False, **options))
        finally:
            if signal.SIGTERM in signal.sigpending():
                signal.sigwait([signal.SIGTERM])
            signal.pthread_sigmask(signal.SIG_SETMASK, mask)

    def assert_refused(self, message, action, **options):
        before = self.tree.snapshot()
        with self.assertRaisesRegex(base.Refusal, message):
            self.call(action, **options)
        self.assertEqual(self.tree.snapshot(), before)


class Hotplug(Case):
    def offline(self):
        return sorted(int(path.parent.name[3:]) for path in (self.tree.root / CPU).glob("cpu*/online")
                      if path.read_text() == "0\n")

    def test_one_thread_of_each_core_stays(self):
        machines = [(adjacent(2), [], [1, 3]), (apart(2), [], [2, 3]), (adjacent(2, 1), [], []),
                    (adjacent(2, 4), [4], [1, 2, 3, 4, 6, 7])]
        for number, (layout, offline, expected) in enumerate(machines):
            self.tree = Tree(self.folder / str(number), layout, offline=offline)
            self.call(hotplug.disable_siblings)
            self.assertEqual(self.offline(), expected)

    def test_each_script_does_what_its_dry_run_says(self):
        self.tree = Tree(self.folder, adjacent(3), offline=[5]).write({f"{CPU}/smt/control": "off"})
        for command, said, offline in [
                (["EnableHT.py"], "would turn SMT on\nwould bring CPU 5 online", []),
                (["DisableCores.py", " 4 - 5,\r\n"], "would take CPU 4 offline", [4]),
                (["DisableHT.py"], "would take CPU 1 offline\nwould take CPU 3 offline", [1, 3, 4])]:
            self.assertEqual(self.rehearse(*command), said)
            self.script(*command)
            self.assertEqual(self.offline(), offline)
        self.assertEqual(self.tree.read(f"{CPU}/smt/control"), "on")

    def test_bad_requests_change_nothing(self):
        self.tree = Tree(self.folder, adjacent(2), offline=[3]).write({f"{CPU}/smt/control": "forceoff"})
        for ranges, message in [("0-2", "leave no CPU"), ("0-1", "take CPU 0"), ("1,8191", "no CPU 8191"),
                                ("1,8192", "past CPU 8191"), ("2-1", "backwards"), ("1,x", "'x' is not"),
                                ("1,,2", "is not a number"), ("1 2", "is not a number"), ("", "is empty")]:
            self.assert_refused(message, hotplug.disable_cores, ranges=ranges)
        self.assert_refused("forced off", hotplug.enable_all)
        self.assertIn("not a folder", self.rehearse("EnableHT.py", "--sysroot=", status=2))

    def test_a_failure_or_a_signal_puts_everything_back(self):
        self.tree = Tree(self.folder, adjacent(2))
        for trouble, message in [(fail, "cannot take CPU 3 offline: busy"),
                                 (lambda: os.kill(os.getpid(), signal.SIGTERM), "interrupted")]:
            with self.assertRaisesRegex(base.Failure, f"{message}; everything was put back"):
                self.call(hotplug.disable_cores, Kernel(self.tree, 2, trouble), ranges="1-3")
            self.assertEqual(self.offline(), [])


class Cores(Case):
    def plant(self, files, name="tree", **options):
        """Taking cores reads no CPU's own folder, and those would be most of every snapshot."""
        self.tree = Tree(self.folder / name, adjacent(4), packages=0, **options).write(files)
        return self.tree.snapshot()

    def take(self, kernel=None, pid="7"):
        self.call(cores.take, kernel, mine="4-6", others="0-2", pid=pid)

    def assert_holds(self, files):
        self.assertEqual({name: self.tree.read(f"{TOP}/{name}") for name in files}, files)

    def test_v2_makes_partitions_and_moves_only_the_named_processes(self):
        before = self.plant(V2)
        self.take()
        self.take(pid="8")
        self.take(pid="8")
        self.assert_holds({"timetrace-taken/cpuset.cpus": "4-6",
                           "timetrace-taken/cpuset.cpus.partition": "root",
                           "timetrace-taken/cgroup.procs": "7\n8", "timetrace-idle/cpuset.cpus": "3,7",
                           "a job/cpuset.cpus": "1-2", "user/cpuset.cpus": "", "cgroup.procs": "1"})
        self.assert_refused("ReleaseCores.sh first", cores.take, mine="4", others="0", pid="7")
        self.call(cores.release)
        self.assertEqual(self.tree.snapshot(), before)

    def test_v1_moves_the_top_groups_tasks_and_narrows_the_rest(self):
        before = self.plant(V1)
        self.take()
        self.assert_holds({"timetrace-taken/tasks": "7", "timetrace-taken/cpuset.mems": "0", "tasks": "",
                           "timetrace-others/tasks": "1", "timetrace-others/cpuset.cpus": "0-2",
                           "a job/cpuset.cpus": "1-2", "a job/step/cpuset.cpus": "1-2"})
        self.assertIn("would give /a job its CPUs back", self.script("ReleaseCores.sh", "--dry-run"))
        self.call(cores.release)
        self.assertEqual(self.tree.snapshot(), before)
        self.assertEqual(self.script("ReleaseCores.sh"), "no cores are taken")

    def test_a_failure_or_a_kill_at_any_point_is_undone(self):
        controller_off = {**V2, f"{TOP}/cgroup.subtree_control": "", f"{TOP}/a job/cpuset.cpus": ""}
        for number, files in enumerate([V1, V2, controller_off]):
            before = self.plant(files, str(number))
            counter = Kernel(self.tree)
            self.take(counter)
            self.call(cores.release)
            self.assertGreater(counter.changes, 6)
            for point in range(counter.changes):
                with self.assertRaisesRegex(base.Failure, "busy; everything was put back"):
                    self.take(Kernel(self.tree, point, fail))
                self.assertEqual(self.tree.snapshot(), before)
                with self.assertRaises(Killed):
                    self.take(Kernel(self.tree, point, die))
                self.call(cores.release)
                self.assertEqual(self.tree.snapshot(), before)

    def test_no_process_joins_a_partition_that_was_dissolved(self):
        self.plant(V2)
        self.take()
        (self.tree.root / TOP / "timetrace-taken/cpuset.cpus").unlink()
        self.assert_refused("ReleaseCores.sh first", cores.take, mine="4-6", others="0-2", pid="8")

    def test_a_release_that_failed_can_be_finished(self):
        before = self.plant(V2)
        self.take()
        with self.assertRaisesRegex(base.Failure, "run this again"):
            self.call(cores.release, Kernel(self.tree, 2, fail))
        self.call(cores.release)
        self.assertEqual(self.tree.snapshot(), before)

    def test_release_leaves_what_others_did_meanwhile(self):
        self.plant({**V2, f"{TOP}/cgroup.subtree_control": ""})
        self.take()
        self.tree.write({f"{TOP}/a job/cpuset.cpus": "0"})
        shutil.rmtree(self.tree.root / TOP / "user")
        self.call(cores.release)
        self.assert_holds({"a job/cpuset.cpus": "0", "cgroup.subtree_control": "cpuset",
                           "cgroup.procs": "1\n7"})

    def test_bad_requests_change_nothing(self):
        self.plant({**V2, f"{TOP}/cpuset.cpus.effective": "0-5"}, offline=[7])
        for mine, others, pid, message in [
                ("1-3", "", "7", "OTHER_CORES is empty"), ("1-3", "0-1", "7", "share CPU 1"),
                ("8", "0", "7", "no CPU 8"), ("7", "0", "7", "offline CPU 7"), ("6", "1", "7", "holds CPU 6"),
                ("4", "0", "7", "/a job would be left without"), ("4", "1", "99", "no process 99"),
                ("4", "1", "7 8", "one process id"), ("4", "1", "self", "one process id")]:
            self.assert_refused(message, cores.take, mine=mine, others=others, pid=pid)
        for files, message in [({f"{TOP}/timetrace-taken/cgroup.procs": ""}, "did not make it"),
                               ({f"{TOP}/cgroup.controllers": "cpu"}, "no cgroup hierarchy")]:
            self.tree.write(files)
            self.assert_refused(message, cores.take, mine="4", others="1", pid="7")

    def test_a_damaged_journal_is_refused(self):
        self.plant({**V2, "run/timetrace-cores": "narrowed 1\nmade /timetrace-taken"})
        self.assert_refused("is damaged", cores.release)

    def test_a_dry_run_lists_the_steps(self):
        before = self.plant(V1)
        self.assertEqual(self.script("TakeCores.sh", "--dry-run", "4-7", "0-2", "7").splitlines(), [
            "would narrow /a job/step to CPUs 1-2", "would narrow /a job to CPUs 1-2",
            "would make /timetrace-taken with CPUs 4-7", "would make /timetrace-others with CPUs 0-2",
            "would move the tasks of / to /timetrace-others", "would move process 7 to /timetrace-taken"])
        self.assertEqual(self.tree.snapshot(), before)
