"""Pinning and `timetrace cpus` on made-up machines."""
import json
import os
import shutil
import unittest
import xml.etree.ElementTree

import harness
from trees import CPU, Tree, adjacent, apart, cpu_list

CGROUP_V2 = {"proc/self/cgroup": "0::/job/step", "sys/fs/cgroup/cpuset.cpus.effective": "0-7",
             "sys/fs/cgroup/job/cpuset.cpus.effective": "2-5", "sys/fs/cgroup/job/step/cgroup.procs": ""}
CGROUP_V1 = {"proc/self/cgroup": "4:cpu,cpuacct:/other\n3:cpuset:/job\n0::/",
             "sys/fs/cgroup/cpuset/cpuset.effective_cpus": "0-7",
             "sys/fs/cgroup/cpuset/job/cpuset.effective_cpus": "2-5"}
CONTAINER_V1 = {"proc/self/cgroup": "3:cpuset:/docker/1f",
                "sys/fs/cgroup/cpuset/cpuset.effective_cpus": "2-5"}


class Pinning(harness.Case):
    def steps(self, tree, *steps):
        words = [word for step in steps for word in step.partition(" ")[::2]]
        program = harness.built("tests/lib/cpu/programs/affinity")
        return self.execute(program + [tree.root, *words]).stdout.splitlines()

    def test_claims_take_whole_cores_from_the_top_with_either_numbering(self):
        for numbering, expected in (adjacent, ["5", "3", "1"]), (apart, ["5", "4", "3"]):
            *claimed, refused = self.steps(Tree(self.folder / expected[1], numbering(3)), *["claim"] * 4)
            self.assertEqual(claimed, expected)
            self.assertRegex(refused, r"EBUSY: .*every physical core of the allowed CPUs \(0-5\) is taken")

    def test_a_core_is_released_by_any_of_its_cpus_and_only_once(self):
        lines = self.steps(Tree(self.folder, apart(4)), "claim", "claim", "release 3", "release 7", "claim")
        self.assertEqual(lines, ["7", "6", "6",
                                 "EINVAL: cannot release the core of CPU 7: it is not claimed", "7"])

    def test_taskset_bounds_claims_and_pins_but_pinning_does_not(self):
        tree = Tree(self.folder, adjacent(4), mask=[1, 2, 3])
        lines = self.steps(tree, "pin 1", "allowed", *["claim"] * 3, "list 2-3", "list 3-4", "mask")
        self.assertEqual(lines[:4] + lines[5::2], ["1", "1-3", "3", "1", "2-3", "2-3"])
        self.assertRegex(lines[4], "EBUSY")
        self.assertRegex(lines[6], r"EINVAL: cannot pin to CPU 4: .*affinity mask \(1-3\) that taskset")

    def test_a_cpuset_is_named_as_the_cause(self):
        for number, files in enumerate([CGROUP_V2, CGROUP_V1, CONTAINER_V1]):
            tree = Tree(self.folder / str(number), adjacent(4)).write(files)
            allowed, claimed, refused = self.steps(tree, "allowed", "claim", "pin 6")
            self.assertEqual([allowed, claimed], ["2-5", "5"])
            self.assertRegex(refused, r"EINVAL: cannot pin to CPU 6: .*cpuset \(2-5\)")

    def test_a_cpuset_that_no_file_shows_never_shortens_a_list_in_silence(self):
        tree = Tree(self.folder, adjacent(4))
        lines = self.steps(tree, "pin 0", "hidden-cpuset 0-3", "list 2-4", "mask", "claim")
        self.assertRegex(lines[2], "EINVAL: cannot pin to CPU 4: the kernel refuses")
        self.assertEqual(lines[3:], ["0", "3"])

    def test_offline_and_absent_cpus_are_told_apart(self):
        tree = Tree(self.folder, adjacent(4), offline=[5, 6, 7])
        lines = self.steps(tree, "claim", "pin 6", "list 4-5", "pin 8", "pin -1", "pin 99999", "list",
                           "restore 3-7")
        self.assertEqual([lines[0], lines[7]], ["4", "3-4"])
        self.assertRegex(lines[1], "EINVAL: .*CPU 6: it is offline.*cpu6/online")
        self.assertRegex(lines[2], "EINVAL: .*CPU 5: it is offline")
        for line in lines[3:6]:
            self.assertRegex(line, "EINVAL: .*no such CPU; this machine has 0-7")
        self.assertRegex(lines[6], "EINVAL: .*empty set")
        self.assertIn("SMT is off", self.steps(tree.write({f"{CPU}/smt/control": "off"}), "pin 5")[0])

    def test_isolated_cpus_are_allowed_unless_taskset_leaves_them_out(self):
        for mask, allowed in ([0, 1], "0-3"), ([0], "0"), ([2], "2"):
            tree = Tree(self.folder / allowed, adjacent(4, 1), mask=mask).write({f"{CPU}/isolated": "2-3"})
            self.assertEqual(self.steps(tree, "allowed", "claim"), [allowed, allowed[-1]])

    def test_more_than_1024_cpus(self):
        tree = Tree(self.folder, [[0, 4096], [1023, 5119], [1024, 5120], [4095, 8191]])
        self.assertEqual(self.steps(tree, *["claim"] * 4, "list 1023-1024"),
                         ["8191", "5120", "5119", "4096", "1023-1024"])
        tree.write({f"{CPU}/present": "0-8191", f"{CPU}/online": cpu_list(range(1, 8192, 2)),
                    "proc/self/status": ""})
        allowed, pinned = self.steps(tree, "allowed", "pin 8189")
        self.assertRegex(allowed, r"^1,3,5,[\d,]+,\.\.\.$")
        self.assertEqual(pinned, "8189")

    def test_cache_sizes_go_by_level_and_kind(self):
        tree = Tree(self.folder, adjacent(1))
        caches = (1, "Data", "48K"), (1, "Instruction", "32K"), (2, "Unified", "2048K")
        for index, cache in enumerate(caches):
            tree.write({f"{CPU}/cpu0/cache/index{index}/{name}": text
                        for name, text in zip(["level", "type", "size"], cache)})
        self.assertEqual(self.steps(tree, "caches"), ["49152/32768 2097152/2097152 0/0"])


class Command(harness.Case):
    def rows(self, *arguments, **options):
        return harness.csv_rows(self.timetrace("cpus", "--format=csv", *arguments, **options).stdout)

    def test_shows_topology_and_what_is_allowed_isolated_and_offline(self):
        Tree(self.folder, apart(2), packages=2, offline=[2], mask=[1, 3]).write(
            {"sys/fs/cgroup/cpuset.cpus.isolated": "3"})
        lines = self.timetrace("cpus", "--sysroot=.").stdout.splitlines()
        self.assertEqual([" ".join(line.split()) for line in lines], [
            "online 0-1,3 (3 CPUs on 2 cores)", "allowed 1,3 (2 CPUs on 1 core)", "isolated 3", "offline 2",
            "", "cpu core package node siblings online allowed isolated",
            "0 0 0 0 0 yes no no", "1 1 1 1 1,3 yes yes no", "2 - - - - no no no", "3 1 1 1 1,3 yes yes yes"])
        rows = json.loads(self.timetrace("cpus", "--sysroot=.", "--format=json").stdout)
        self.assertEqual([row["core"] for row in rows], [0, 1, None, 1])

    def test_cpus_of_unknown_topology_are_cores_of_their_own(self):
        Tree(self.folder, adjacent(1))
        for cpu in range(2):
            shutil.rmtree(self.folder / CPU / f"cpu{cpu}")
        self.assertEqual([(row["core"], row["package"], row["node"]) for row in self.rows("--sysroot=.")],
                         [("0", "", "0"), ("1", "", "0")])

    def test_allowed_cpus_here_follow_the_mask(self):
        cpu = min(os.sched_getaffinity(0))
        rows = self.rows(preexec_fn=lambda: os.sched_setaffinity(0, [cpu]))
        self.assertEqual([int(row["cpu"]) for row in rows if row["allowed"] == "yes" != row["isolated"]],
                         [cpu])

    def test_bad_usage_is_named(self):
        self.assertIn("no list of CPUs in ./sys", self.timetrace("cpus", "--sysroot=.", status=2).stderr)
        self.assertIn('"0-3"', self.timetrace("cpus", "0-3", status=2).stderr)

    @unittest.skipUnless(shutil.which("lstopo-no-graphics"), "hwloc is not installed")
    def test_agrees_with_hwloc(self):
        for number, (cores, offline) in enumerate([(adjacent(4, 4), [5]), (apart(8), [2, 10, 15])]):
            root = Tree(self.folder / str(number), cores, packages=2, offline=offline).root
            theirs = xml.etree.ElementTree.fromstring(self.execute(
                ["lstopo-no-graphics", "--no-io", "--of", "xml"],
                env={"HWLOC_FSROOT": str(root), "HWLOC_COMPONENTS": "linux,stop"}).stdout)
            rows = [row for row in self.rows("--sysroot", root) if row["online"] == "yes"]
            for kind, column in ("Core", "core"), ("Package", "package"), ("NUMANode", "node"):
                ours = {sum(1 << int(row["cpu"]) for row in rows if row[column] == one[column])
                        for one in rows}
                self.assertEqual(ours, {int(found.get("cpuset"), 16)
                                        for found in theirs.iterfind(f".//object[@type='{kind}']")})
