"""Where the names of traced functions come from, and what `timetrace flags` answers."""
import json
import os
import shutil
import sys
import unittest

import harness

sys.path.insert(0, os.path.dirname(__file__))
import hooked  # noqa: E402

NAMES = {"main", "handler", "helper", "parse", "reject"}


@unittest.skipUnless(hooked.HAS_NAMES, "this build has no libdw")
class Names(hooked.Case):
    def setUp(self):
        super().setUp()
        self.program = shutil.copy(self.build("handler.c"), self.folder / "100% program")

    def assert_addresses(self, cause):
        self.assertEqual({name.split("+0x")[0] for name in self.counts()}, {"100% program"})
        self.assertRegex(self.notes, f"some functions are shown as addresses: .*{cause}")
        self.assertRegex(self.read("print"), r"begin 100% program\+0x\w+\n")

    def test_run_puts_them_in_the_trace(self):
        for options in [], ["--stream"], ["--stream", "--max-size", "16M"]:
            self.timetrace("run", "-o", f"{len(options)}.ttrace", *options, "--", self.program, 10, 0)
        os.unlink(self.program)
        for trace in self.folder.glob("*.ttrace"):
            self.assertEqual(set(self.counts(trace)), NAMES)
        lines = (hooked.SUBJECTS / "handler.c").read_text().splitlines()
        for event in {event["message"]: event for event in self.events("0.ttrace")}.values():
            self.assertTrue(event["file"].endswith("handler.c"))
            self.assertIn(f" {event['message']}(", lines[int(event["line"]) - 1])

    def test_a_saved_trace_needs_the_same_binary(self):
        self.trace(self.program, 10, 0)
        self.assertEqual(set(self.counts()), NAMES)
        self.timetrace("export", "-o", "named.ttrace", "t.ttrace")
        shutil.copy(harness.BUILD / "examples/hello", self.program)
        self.assert_addresses("100% program is no longer the file that ran")
        os.unlink(self.program)
        self.assert_addresses("No such file")
        self.assertEqual(set(self.counts("named.ttrace")), NAMES)

    def test_the_program_itself_prints_addresses(self):
        text = self.trace(self.program, 1, 0, output="-")
        self.assertIn("functions are shown as addresses", text)
        self.assertEqual(text.count("begin 100% program+0x"), 203)

    def test_every_command_shows_them(self):
        self.trace(self.program, 100, 0)
        self.timetrace("export", "-o", "t.json", "t.ttrace")
        events = json.loads((self.folder / "t.json").read_text())["traceEvents"]
        self.assertLessEqual(NAMES, {event.get("name") for event in events})
        for command, output in ("export", "t.folded"), ("export", "t.pftrace"), ("report", "t.html"):
            self.timetrace(command, "-o", output, "t.ttrace")
            self.assertIn(b"helper", (self.folder / output).read_bytes())
        self.assertIn("main;handler;helper ", (self.folder / "t.folded").read_text())
        self.assertIn("helper", self.timetrace("diff", "t.ttrace", "t.ttrace").stdout)


class Flags(harness.Case):
    def answer(self, *macros, link=(), **options):
        compiler = self.folder / "compiler"
        compiler.write_text("cat <<END\n" + "".join(f"#define {macro}\n" for macro in macros) + "END\n")
        return self.timetrace("flags", *link, env={"CC": f"sh {compiler}"}, **options)

    def test_each_compiler_gets_its_own(self):
        for cpu, clang, flag in (("__x86_64__", [], "-mfentry"), ("__AARCH64EL__", [], "-finstrument-functions"),
                                 ("__x86_64__", ["__clang__ 1"], "-finstrument-functions-after-inlining")):
            self.assertIn(flag, self.answer("__GNUC__ 12", "__LP64__ 1", f"{cpu} 1", *clang).stdout.split())

    def test_only_a_compiler_for_this_cpu_gets_these_libraries(self):
        lines = [self.answer("__GNUC__ 12", "__LP64__ 1", f"{cpu} 1", link=["--link"]).stdout
                 for cpu in ("__x86_64__", "__AARCH64EL__")]
        self.assertEqual(sorted(f"-L{harness.BUILD.resolve()} " in line for line in lines), [False, True])

    def test_what_cannot_work_is_refused(self):
        for macros, cause in ((["__GNUC__ 8", "__LP64__ 1", "__x86_64__ 1"], "gcc 9 or later"),
                              (["__GNUC__ 12", "__x86_64__ 1"], "neither x86-64 nor aarch64"),
                              ([], "did not answer as gcc or clang")):
            result = self.answer(*macros, status=2)
            self.assertEqual((result.stdout, cause in result.stderr), ("", True), result.stderr)
        self.assertIn("name one with --cc", self.timetrace("flags", "--cc", "no-such-compiler", status=2).stderr)
