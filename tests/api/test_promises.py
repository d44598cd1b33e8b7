"""What a release has made public keeps working: symbols, calls, flags, columns and files."""
import re
import struct

import harness

HERE = harness.ROOT / "tests/api"
SAMPLES = sorted((HERE / "samples").glob("*.ttrace"))


def listed(name):
    return [line for line in (HERE / name).read_text().splitlines() if not line.startswith("#")]


def kinds_in(sample):
    """The kinds of its blocks, and of the records in them."""
    data, blocks, records = sample.read_bytes(), set(), set()
    for start in range(4096, len(data), 4096):
        used, _, kind = struct.unpack_from("<III", data, start + 8)
        blocks.add(kind)
        at = 0
        while kind in (1, 3, 4, 6) and at < used:
            tag, = struct.unpack_from("<I", data, start + 64 + 4 * at)
            records.add(tag & 0xfffff if tag >> 31 else "event")
            at += tag >> 20 & 0x3ff
    return blocks, records


def kinds_declared(name):
    """The values of an enum of the format, but for 0."""
    layout = re.sub(r"(?s)/\*.*?\*/", "", (harness.ROOT / "src/lib/format/layout.h").read_text())
    values = [-1]
    for stated in re.findall(r"TT_\w+(?: = (\d+))?", re.search(rf"enum {name} {{([^}}]*)", layout)[1]):
        values.append(int(stated) if stated else values[-1] + 1)
    return {value for value in values if value > 0}


class Promises(harness.Case):
    def test_the_shared_library_exports_the_listed_symbols_and_no_others(self):
        text = self.execute(["readelf", "-W", "--dyn-syms", "-d", harness.BUILD / "libtimetrace.so"]).stdout
        exported = re.findall(r"(?:GLOBAL|WEAK) +DEFAULT +\d+ (\S+)", text)
        self.assertEqual(sorted(exported), listed("symbols.txt"))
        self.assertIn("[libtimetrace.so.1]", text)
        self.assertIn("NODELETE", text)

    def test_the_static_library_keeps_to_its_prefixes(self):
        # Before glibc 2.34 the usual name is a linker script's.
        archive = next(harness.BUILD.glob("libtimetrace-objects.a"), harness.BUILD / "libtimetrace.a")
        text = self.execute(["readelf", "-W", "--syms", archive]).stdout
        defined = re.findall(r"GLOBAL +\w+ +\d+ (\S+)", text)
        self.assertIn("TimeTrace_print", defined)
        # Names that start with an underscore are the compiler's.
        self.assertEqual([name for name in defined if not name.startswith(("tt_", "TimeTrace", "_"))], [])

    def test_a_program_that_uses_the_whole_interface_still_works(self):
        source = HERE / "whole_api.c"
        names = [line.split("@")[0] for line in listed("symbols.txt") if not line.startswith("TimeTraceDetail")]
        self.assertEqual([name for name in names if not re.search(rf"\b{name}\b", source.read_text())], [])
        self.execute(harness.CC + harness.CFLAGS + ["-std=c11", f"-I{harness.ROOT}/include", source,
                     f"-L{harness.BUILD}", "-ltimetrace", f"-Wl,-rpath,{harness.BUILD}", "-o", "program"])
        self.assertEqual(self.execute(harness.EMULATOR + ["./program"]).stdout.count("): value = 3\n"), 3)
        self.timetrace("export", "-o", "api.csv", "api.ttrace")
        self.assertEqual([row["message"] for row in harness.csv_rows((self.folder / "api.csv").read_text())],
                         ["stamped", "span 1", "scope two", "value = 3", "scope two", "span 1"])

    def test_every_flag_is_still_there(self):
        for line in listed("flags.txt"):
            command, *flags = line.split()
            with self.subTest(command=command):
                offered = re.findall(r"(?<![\w-])--?[a-z][\w-]*", self.timetrace(command, "--help").stdout)
                self.assertLessEqual(set(flags), set(offered))

    def test_every_column_is_still_in_its_place(self):
        (self.folder / "t.ttrace").symlink_to(HERE / "samples/v1-saved.ttrace")
        for line in listed("columns.txt"):
            command, columns = line.split(": ")
            with self.subTest(command=command):
                header = self.timetrace(*command.split(), "--format", "csv").stdout.split("\n")[0]
                self.assertEqual(header.split(",")[:columns.count(",") + 1], columns.split(","))

    def test_files_of_every_released_version_open_whole(self):
        for sample in SAMPLES:
            with self.subTest(sample=sample.name):
                errors = self.timetrace("export", "-o", "now.csv", sample).stderr
                self.assertNotIn(sample.name, errors)
                then = harness.csv_rows(sample.with_suffix(".csv").read_text())
                now = harness.csv_rows((self.folder / "now.csv").read_text())
                self.assertEqual([{column: row[column] for column in then[0]} for row in now], then)

    def test_the_samples_hold_every_kind_of_block_and_record(self):
        found = [kinds_in(sample) for sample in SAMPLES]
        self.assertLessEqual(kinds_declared("tt_block_kind"), set().union(*(blocks for blocks, _ in found)))
        self.assertEqual({"event", *kinds_declared("tt_record_kind")}, set().union(*(records for _, records in found)))

    def test_the_format_page_has_every_kind_of_record(self):
        page = (harness.ROOT / "docs/format.md").read_text(encoding="utf-8")
        described = re.findall(r"^\| (\d+)[^|]*\| (?:events|catalog|switches|samples) \|", page, re.MULTILINE)
        self.assertEqual({int(kind) for kind in described} - {0}, kinds_declared("tt_record_kind"))
