"""What the tests of running processes and their cores share."""
import os
import re
import subprocess

import harness

PATIENT = str(harness.BUILD / "tests/tool/live/programs/patient")


class Patient:
    def __init__(self, process):
        self.process = process
        self.pid = int(process.stdout.readline())

    def order(self, *orders):
        for order in orders:
            print(order, file=self.process.stdin, flush=True)
            self.pid = int(self.process.stdout.readline())
        return self


class Case(harness.Case):
    def setUp(self):
        if harness.EMULATOR:
            self.skipTest("an emulated process has the emulator's mappings, and its cores")
        super().setUp()

    def start(self, *orders, command=(PATIENT,), **settings):
        """Runs a patient with TIMETRACE_ variables, given in lower case, and no others."""
        env = {f"TIMETRACE_{key.upper()}": str(value) for key, value in settings.items()}
        process = subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL,
                                   cwd=self.folder, env={**os.environ, **env}, encoding="utf-8")
        self.addCleanup(process.__exit__, None, None, None)
        return Patient(process).order(*orders)

    def need_ptrace(self):
        patient = self.start()
        try:
            open(f"/proc/{patient.pid}/mem", "r+b").close()
        except PermissionError:
            self.skipTest("ptrace rules close other processes' memory here")

    def items(self, *arguments, series=0, **options):
        text = self.timetrace("print", *arguments, **options).stdout
        return [int(number) for number in re.findall(rf"item (\d+) of series {series},", text)]

    def marks(self, *arguments):
        return re.findall(r"mark (\w+)$", self.timetrace("print", *arguments).stdout, re.MULTILINE)

    def refusal(self, *arguments, **options):
        return self.timetrace(*arguments, status=2, **options).stderr
