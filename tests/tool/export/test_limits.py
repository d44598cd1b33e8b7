"""What a .ttrace file can hold of a text trace, and what a file may claim."""
import resource
import struct
import unittest

import harness

SAMPLES = harness.ROOT / "tests/api/samples"


class Limits(harness.Case):
    def test_a_line_past_3600_bytes_is_cut_with_a_note(self):
        for length, expected in (3600, "x" * 3600), (3601, "x" * 3597 + "..."):
            (self.folder / "t.txt").write_text(f"0.0 ns (+0.0 ns): {'x' * length}\n")
            self.timetrace("export", "-o", "t.ttrace", "t.txt")
            text = self.timetrace("print", "t.ttrace").stdout
            self.assertTrue(text.endswith(f"): {expected}\n"))
            self.assertEqual("were cut" in text, length > 3600)

    @unittest.skipIf(harness.SANITIZED or harness.EMULATOR, "they need more address space themselves")
    def test_a_live_file_that_claims_terabytes_gives_what_it_has_within_1_gib(self):
        data = bytearray((SAMPLES / "v1-live.ttrace").read_bytes())
        struct.pack_into("<I", data, 16, 0xffffffff)
        (self.folder / "t.ttrace").write_bytes(data)
        result = self.timetrace("print", "t.ttrace",
                                preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_AS, (1 << 30, 1 << 30)))
        self.assertIn("stamped later", result.stdout)
        self.assertIn("cut short", result.stdout + result.stderr)
