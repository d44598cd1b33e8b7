"""What the flight recorder's tests share."""
import json
import os
import types

import harness

THREAD_SANITIZER = any(flag.startswith("-fsanitize") and "thread" in flag for flag in harness.CFLAGS)
SLOW = bool(harness.SANITIZED or harness.EMULATOR)
THOROUGH = bool(os.environ.get("THOROUGH"))


def program(name):
    return harness.built(f"tests/lib/runtime/programs/{name}")


def size(usual, slow):
    """How much to do: less under a sanitizer or an emulator, and more for `make test-flight`."""
    return (slow if SLOW else usual) * (10 if THOROUGH else 1)


class Case(harness.Case):
    def scenario(self, name, *arguments, status=0, **settings):
        """Runs a program of this folder with TIMETRACE_ variables, given in lower case."""
        env = {f"TIMETRACE_{key.upper()}": str(value) for key, value in settings.items()}
        return self.execute(program(name) + list(arguments), status=status, env=env)

    def audit(self, path):
        """Checks a .ttrace file. Each of the result's `series` is [first, last, count]."""
        figures, _, notes = self.scenario("audit", path).stdout.partition("\n")
        return types.SimpleNamespace(notes=notes, **json.loads(figures))

    def remove_traces(self):
        """Between the rounds of a test, so that an earlier round's file cannot pass for a missing one."""
        for path in self.folder.glob("*.ttrace"):
            path.unlink()

    def assert_whole(self, audit, series, total):
        self.assertEqual(audit.series[series], [0, total - 1, total])

    def assert_tail(self, audit, series, total):
        first = audit.series[series][0]
        self.assertEqual(audit.series[series], [first, total - 1, total - first])

    def files(self):
        return sorted(path.name for path in self.folder.iterdir())
