"""The C++ classes of timetrace/counters.h."""
import harness


class Objects(harness.Case):
    def test_a_set_counts_and_frees_itself_and_a_scope_ends_once(self):
        result = self.execute(harness.built("tests/lib/counters/programs/objects"))
        lines = dict(line.split(" ", 1) for line in result.stdout.splitlines())
        self.assertEqual([lines[key] for key in ("unknown", "bad", "leaked", "pinned", "Regions", "calls")],
                         ["1", "1", "0", "0", ": 1", "early inner outer then fourth"])
        for key, pages in ("region", 200), ("stopped", 300), ("later", 500):
            self.assertIn(int(lines[key]), range(pages, 3000 if harness.SANITIZED or harness.EMULATOR else pages + 10))
        self.assertIn("did you mean cycles?", result.stderr)
