"""What the unittest modules share: where things were built, and how to run them."""
import csv
import fcntl
import io
import os
import pathlib
import shlex
import struct
import subprocess
import tempfile
import termios
import unittest

ROOT = pathlib.Path(__file__).resolve().parents[2]
BUILD = ROOT / os.environ.get("BUILD", "build")
CC = shlex.split(os.environ.get("CC", "cc"))
CXX = shlex.split(os.environ.get("CXX", "c++"))
CFLAGS = shlex.split(os.environ.get("CFLAGS", ""))
EMULATOR = shlex.split(os.environ.get("EMULATOR", ""))
LIBRARIES = os.environ.get("LIBRARIES", "").split()  # the optional ones that the command was built with
SANITIZED = any(flag.startswith("-fsanitize") for flag in CFLAGS)
TIMETRACE = EMULATOR + [str(BUILD / "timetrace")]


def built(path):
    """The start of a command line that runs a program under the build folder."""
    return EMULATOR + [str(BUILD / path)]


def open_terminal():
    try:
        return os.openpty()
    except OSError:
        raise unittest.SkipTest("there are no pseudo-terminals here; mount /dev/pts") from None


def csv_rows(text):
    return list(csv.DictReader(io.StringIO(text, newline="")))


class Case(unittest.TestCase):
    """Each test runs its commands in an empty folder of its own, `self.folder`."""

    def setUp(self):
        folder = tempfile.TemporaryDirectory(prefix="timetrace-test-")
        self.addCleanup(folder.cleanup)
        self.folder = pathlib.Path(folder.name)

    def execute(self, command, status=0, env=None, **options):
        """Runs a command to its end and checks its exit status, unless `status` is None."""
        options = {"cwd": self.folder, "timeout": 300, "errors": "surrogateescape", **options}
        result = subprocess.run([str(word) for word in command], capture_output=True, encoding="utf-8",
                                env={**os.environ, **(env or {})}, **options)
        if status is not None:
            self.assertEqual(result.returncode, status, f"{command}\n{result.stderr[-4000:]}")
        return result

    def on_terminal(self, *arguments, columns=0, command=None, **env):
        """What the command, by default timetrace, shows on a terminal of that width; 0 is an unknown one."""
        ours, theirs = open_terminal()
        fcntl.ioctl(theirs, termios.TIOCSWINSZ, struct.pack("4H", 24, columns, 0, 0))
        env = {**os.environ, "TERM": "xterm", "NO_COLOR": "", **env}
        with subprocess.Popen((command or TIMETRACE) + list(arguments), stdout=theirs, stderr=subprocess.DEVNULL,
                              cwd=self.folder, env=env) as process, open(ours, "rb", buffering=0) as screen:
            os.close(theirs)
            shown = b""
            try:
                while part := screen.read(4096):
                    shown += part
            except OSError:  # how a terminal says that its other end has closed
                pass
        self.assertEqual(process.returncode, 0)
        return shown.decode()

    def is_perf_allowed(self):
        return self.execute(built("tests/support/programs/perf_probe")).stdout == "allowed\n"

    def need_perf(self):
        if not self.is_perf_allowed():
            self.skipTest("perf_event_open is not allowed here")

    def timetrace(self, *arguments, **options):
        return self.execute(TIMETRACE + list(arguments), **options)
