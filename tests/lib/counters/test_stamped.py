"""Counts in traces: at every event, and as values from scopes."""
import re
import signal
import tempfile
import unittest

import harness

STEPS = [i % 3 if i % 50 else 100 + i for i in range(400)]
STEP = re.compile(r"\): (?:\[(\w+)\S*\] )?pages (\d+)\t.*page-faults=(\d+)")
EXACT = not (harness.SANITIZED or harness.EMULATOR)


class Stamped(harness.Case):
    def stamped(self, ending, status=0, **settings):
        env = {f"TIMETRACE_{name.upper()}": value for name, value in settings.items()}
        return self.execute(harness.built("tests/lib/counters/programs/stamped") + [ending], status=status,
                            env={"TIMETRACE_COUNTERS": "page-faults", **env})

    def assert_steps(self, text, threads):
        """Each step counts the page faults that its message names. Sanitizers and emulators add their own."""
        found = {}
        for thread, pages, faults in STEP.findall(text):
            found.setdefault(thread, []).append(int(pages))
            if EXACT:
                self.assertEqual(faults, pages, thread)
            else:
                self.assertGreaterEqual(int(faults), int(pages))
        self.assertEqual(found, dict.fromkeys(threads, STEPS))

    def test_printed_at_exit(self):
        self.assert_steps(self.stamped("exit", output="-").stdout, ["main", "worker"])

    def test_saved_and_loaded(self):
        self.stamped("save", counters="software")
        self.assert_steps(self.timetrace("print", "saved.ttrace").stdout, ["main", "worker"])

    def test_after_a_crash(self):
        shared = tempfile.TemporaryDirectory(dir="/dev/shm")
        self.addCleanup(shared.cleanup)
        self.stamped("crash", status=-signal.SIGKILL, live=f"{shared.name}/live.ttrace")
        self.assert_steps(self.timetrace("print", f"{shared.name}/live.ttrace").stdout, ["main", "worker"])

    def test_a_forked_child_counts_itself(self):
        self.stamped("fork", output="out.ttrace")
        self.assert_steps(self.timetrace("print", "out.ttrace").stdout, ["main", "worker"])
        child, = [path for path in self.folder.iterdir() if path.name != "out.ttrace"]
        self.assert_steps(self.timetrace("print", child).stdout, [""])

    def test_the_other_counters_work_beside_one_that_cannot(self):
        result = self.stamped("exit", output="-", counters="PAPI_BTAC_M,page-faults")
        self.assertEqual(result.stderr.count('cannot count "PAPI_BTAC_M"'), 1)
        self.assertIn("PAPI_BTAC_M=not-counted", result.stdout)
        self.assertNotRegex(result.stdout, r"PAPI_BTAC_M=\d")
        self.assert_steps(result.stdout, ["main", "worker"])

    def test_a_bad_list_costs_only_the_counters(self):
        result = self.stamped("exit", output="-", counters="page-fault")
        self.assertIn("did you mean page-faults?", result.stderr)
        self.assertEqual(result.stdout.count("] pages "), 2 * len(STEPS))

    @unittest.skipUnless(EXACT, "sanitizers and emulators take page faults of their own")
    def test_scopes_write_their_totals_as_values(self):
        text = self.execute(harness.built("tests/lib/counters/programs/scopes")).stdout
        values = re.findall(r"\): (.*) = (\d+)$", text, re.MULTILINE)
        self.assertEqual([name for name, _ in values], ["100% first"] * 3 + ["100% other"] * 3)
        self.assertGreaterEqual(int(values[0][1]), 30)
        self.assertEqual([int(value) for _, value in values[1:3] + values[4:]], [20, 40, 20, 40])
