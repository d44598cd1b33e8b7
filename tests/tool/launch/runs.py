"""What the tests of `timetrace run` share."""
import fcntl
import os
import re
import subprocess

import harness

SUBJECT = harness.built("tests/tool/launch/programs/subject")
RUN = harness.TIMETRACE + ["run"]


def subject(steps):
    return SUBJECT + steps.split()


class Case(harness.Case):
    """Live files go in `self.live`, which must be empty at the end unless a test clears it."""

    def setUp(self):
        super().setUp()
        self.live = self.folder / "live files"
        self.live.mkdir()
        self.env = {"TIMETRACE_LIVE": str(self.live)}

    def tearDown(self):
        self.assertEqual(list(self.live.iterdir()) + list(self.folder.glob(".timetrace-*")), [])

    def need_leases(self):
        (self.folder / "probe").touch()
        with open(self.folder / "probe") as file:
            try:
                fcntl.fcntl(file, fcntl.F_SETLEASE, fcntl.F_RDLCK)
            except OSError:
                self.skipTest("this file system gives no leases")

    def spoil_earlier_trace(self):
        """Or it could pass for that of a run that wrote none."""
        for path in self.folder.glob("timetrace.ttrace"):
            path.write_text("old")

    def launch(self, *arguments, env=None, **options):
        self.spoil_earlier_trace()
        return self.execute(RUN + list(arguments), env={**self.env, **(env or {})}, **options)

    def start(self, *arguments, **options):
        """Returns at once. The command can be stepped with `say` and `read`."""
        self.spoil_earlier_trace()
        pipes = {name: subprocess.PIPE for name in ("stdin", "stdout", "stderr")}
        process = subprocess.Popen(RUN + list(arguments), cwd=self.folder, env={**os.environ, **self.env},
                                   encoding="utf-8", **{**pipes, **options})
        self.addCleanup(process.__exit__, None, None, None)
        self.addCleanup(process.kill)
        return process

    def hear(self, process):
        """Waits for a `say`, and returns the speaker's pid."""
        return int(process.stdout.readline().split()[1])

    def tell(self, process):
        process.stdin.write("\n")
        process.stdin.flush()

    def finish(self, process, status=0):
        """Returns stderr."""
        errors = process.communicate(timeout=120)[1]
        self.assertEqual(process.returncode, status, errors)
        return errors

    def printed(self, *paths):
        return self.timetrace("print", *(paths or ["timetrace.ttrace"])).stdout

    def numbers(self, word="event", *paths):
        return [int(number) for number in re.findall(rf" {word} (\d+)$", self.printed(*paths), re.MULTILINE)]
