"""`timetrace doctor` on made-up machines, and on this one."""
import json

import harness
from trees import CPU, Tree, adjacent, apart

CLOCK = "sys/devices/system/clocksource/clocksource0"
TUNED = {f"{CLOCK}/current_clocksource": "tsc", f"{CLOCK}/available_clocksource": "tsc hpet",
         f"{CPU}/cpu0/cpufreq/scaling_governor": "performance", f"{CPU}/intel_pstate/no_turbo": 1,
         f"{CPU}/isolated": "2-3", f"{CPU}/nohz_full": "2-3", "proc/cpuinfo": "flags\t\t: fpu tsc"}


class Doctor(harness.Case):
    def examine(self, files, cores=adjacent(4, 1), **options):
        root = Tree(self.folder / str(len(list(self.folder.iterdir()))), cores, **options).write(files).root
        rows = harness.csv_rows(self.timetrace("doctor", "--format=csv", "--sysroot", root).stdout)
        return {row["check"]: f"{row['status']}|{row['finding']}|{row['fix']}" for row in rows}

    def test_a_tuned_machine_has_nothing_to_fix(self):
        found = self.examine(TUNED)
        for check in "clock source", "governor", "turbo", "SMT", "isolation", "virtualisation":
            self.assertRegex(found.pop(check), r"^ok\|[^|]+\|$")
        self.assertEqual(set(found.values()), {"unknown|a copy of the machine's files cannot tell|"})

    def test_each_fault_is_found_alone_and_comes_with_its_fix(self):
        for check, files, expected in [
                ("clock source", {f"{CLOCK}/current_clocksource": "hpet"}, "hpet.*echo tsc . sudo tee"),
                ("clock source", {f"{CLOCK}/current_clocksource": "hpet",
                                  f"{CLOCK}/available_clocksource": "hpet"}, "clock_gettime.*dmesg"),
                ("governor", {f"{CPU}/cpu2/cpufreq/scaling_governor": "powersave"},
                 "powersave: CPU 2 .*echo performance"),
                ("turbo", {f"{CPU}/intel_pstate/no_turbo": 0}, "echo 1 . sudo tee .*/no_turbo"),
                ("turbo", {f"{CPU}/intel_pstate/no_turbo": "", f"{CPU}/cpufreq/boost": 1},
                 "echo 0 . sudo tee .*/cpufreq/boost"),
                ("isolation", {f"{CPU}/isolated": ""}, "TakeCores.sh 3 0-2 .*isolcpus=3"),
                ("virtualisation", {"proc/cpuinfo": "flags : fpu hypervisor"}, "a virtual machine: "),
                ("virtualisation", {"proc/cpuinfo": "Features : fp", "sys/class/dmi/id/sys_vendor": "QEMU"},
                 r"\(QEMU\)")]:
            found = self.examine({**TUNED, **files})
            self.assertEqual([name for name in found if found[name].startswith("warning")], [check])
            self.assertRegex(found[check], expected)

    def test_siblings_are_reported_and_set_aside_together(self):
        found = self.examine({f"{CPU}/smt/control": "on"}, apart(2))
        self.assertRegex(found["SMT"], "^warning.*CPU 0-3.*echo off")
        self.assertIn("TakeCores.sh 1,3 0,2 $$", found["isolation"])
        self.assertIn("DisableHT.py", self.examine({}, apart(2))["SMT"])
        self.assertRegex(self.examine({}, apart(2), offline=[2, 3])["SMT"], "^ok")
        self.assertIn("a second core", self.examine({}, apart(1))["isolation"])

    def test_only_the_allowed_cpus_count(self):
        found = self.examine({**TUNED, f"{CPU}/cpu2/cpufreq/scaling_governor": "powersave"}, mask=[0])
        self.assertRegex(found["governor"], "^ok")
        self.assertRegex(found["isolation"], "^warning.*taskset -c 2")

    def test_taken_cores_are_isolated_but_keep_their_tick(self):
        files = {"sys/fs/cgroup/timetrace-taken/cpuset.cpus": "3", f"{CPU}/nohz_full": "(null)"}
        self.assertRegex(self.examine(files, mask=[3])["isolation"], "^ok.*CPU 3, but the timer tick")

    def test_what_the_files_do_not_show_is_unknown(self):
        found = self.examine({"sys/class/dmi/id/sys_vendor": "Amazon EC2",
                              "sys/class/dmi/id/product_name": "c7g.metal"})
        for check in "clock source", "governor", "turbo":
            self.assertRegex(found[check], "^unknown")
        self.assertRegex(found["virtualisation"], "^ok")

    def test_text_shows_fixes_and_totals_and_no_control_characters(self):
        Tree(self.folder, adjacent(4, 1)).write({**TUNED, f"{CPU}/cpu0/cpufreq/scaling_governor": "\x1b[2J"})
        text = self.timetrace("doctor", "--sysroot=.").stdout
        self.assertRegex(text, r"warning +governor +\\x1[bB]\[2J: .*\n +fix: run `echo performance")
        self.assertTrue(text.endswith("\n5 ok, 1 warning, 9 unknown\n"))
        self.assertNotIn("\x1b", text)

    def test_this_machine_is_measured(self):
        result = self.timetrace("doctor", "--format=json", env={"TIMETRACE_CLOCK": "monotonic"})
        found = {row["check"]: row for row in json.loads(result.stdout)}
        self.assertRegex(found["clock source"]["finding"], "^clock_gettime, since the clock setting")
        self.assertRegex(found["clock step"]["finding"], r"^[\d.]+ .?s, at 1000.0 million ticks")
        self.assertRegex(found["clock cost"]["finding"], r"^[\d.]+ .?s a read")
        self.assertRegex(found["clock agreement"]["finding"], "agree to within|only one CPU")
