"""timetrace icache."""
import os
import pathlib
import platform
import re
import shutil
import subprocess
import unittest

import harness

QUICK = ["icache", "--blocks", "1000"]


@unittest.skipUnless(platform.machine() in ("x86_64", "aarch64"), "the probe writes no code for this CPU")
class Icache(harness.Case):
    def sizes(self, *words):
        return [int(line.split("\t")[0]) for line in self.timetrace(*QUICK, *words).stdout.splitlines()[1:]]

    def test_the_default_sweep_has_five_columns_and_explains_the_empty_ones(self):
        result = self.timetrace(*QUICK, f"--affinity={max(os.sched_getaffinity(0))}")
        header, *lines = result.stdout.splitlines()
        self.assertEqual(header, "[KiB]\t[cyc]\t[refs]\t[MPKI]\t[ns]")
        self.assertEqual(len(lines), 128)
        for size, line in enumerate(lines, 1):
            self.assertRegex(line, rf"^{size}(\t(-|\d+\.\d\d)){{3}}\t\d+\.\d\d$")
        self.assertEqual("\t-" in lines[0], "cannot count" in result.stderr)

    def test_the_range_can_be_set(self):
        self.assertEqual(self.sizes("--from=4K", "--to=17KiB", "--step=6k"), [4, 10, 16])
        self.assertEqual(self.sizes("--from=127K", "--to=170K"), [127, 128, 144, 160, 170])
        self.assertEqual(self.sizes("--from=1920K", "--to=2.5M"), [1920, 2048, 2304, 2560])

    @unittest.skipIf(harness.EMULATOR or harness.SANITIZED, "128 MiB of code takes too long there")
    def test_the_largest_footprint_runs(self):
        self.assertEqual(self.sizes("--from=128M", "--to=128M"), [131072])

    def test_bad_options_are_errors(self):
        for words, message in [
            (["-a", "8000"], "CPU 8000"), (["-a", "-1"], "number of a CPU"), (["-a1x"], '"1x"'),
            (["-a", "4294967296"], "number of a CPU"), (["--to=131073K"], "1K to 128M"),
            (["--to=4096"], "with the unit"), (["--step=0K"], "bad --step"), (["--from=1.5K"], "whole KiB"),
            (["--from=1M"], "past --to"), (["--blocks=0"], "bad --blocks"),
            ([f"--blocks={2**40 + 1}"], "bad --blocks"), (["3"], 'unexpected "3"'),
        ]:
            with self.subTest(words):
                result = self.timetrace("icache", *words, status=2)
                self.assertIn(message, result.stderr)
                self.assertEqual(result.stdout, "")

    def test_a_terminal_gets_bars_and_the_sizes_of_the_caches(self):
        cpu = min(os.sched_getaffinity(0))
        ours, theirs = harness.open_terminal()
        self.addCleanup(os.close, ours)
        self.addCleanup(os.close, theirs)
        subprocess.run(harness.TIMETRACE + QUICK + ["--to=4K", f"-a{cpu}"], stdout=theirs,
                       stderr=subprocess.DEVNULL, env={**os.environ, "NO_COLOR": "1"}, check=True)
        os.write(theirs, b"end")
        text = ""
        while not text.endswith("end"):
            text += os.read(ours, 4096).decode()
        bars = re.findall(r"^\d\t.*\t(#+)\r$", text, re.MULTILINE)
        self.assertEqual((len(bars), max(map(len, bars))), (4, 39))
        self.assertNotIn("\033", text)
        for cache in pathlib.Path(f"/sys/devices/system/cpu/cpu{cpu}/cache").glob("index*"):
            if (cache / "size").exists() and (cache / "type").read_text() == "Instruction\n":
                self.assertIn(f"L1i: {(cache / 'size').read_text().strip()[:-1]} KiB", text)

    @unittest.skipIf(harness.EMULATOR or harness.SANITIZED, "their own mappings would be traced too")
    @unittest.skipUnless(shutil.which("strace"), "needs strace")
    def test_no_page_is_writable_and_executable(self):
        trace = ["strace", "-o", "calls", "-e", "trace=mmap,mprotect"]
        if self.execute(trace + ["true"], status=None).returncode:
            self.skipTest("strace is not allowed here")
        self.execute(trace + harness.TIMETRACE + QUICK + ["--to=2K"])
        calls = (self.folder / "calls").read_text()
        self.assertRegex(calls, r"mprotect\(.*PROT_EXEC")
        self.assertNotIn("PROT_WRITE|PROT_EXEC", calls)
