"""Core dumps and folders as traces."""
import pathlib
import random
import resource
import shutil
import struct

import harness
from tests.tool.live import cores, patients

ADDRESS = 0x6f0000000000
ANCHOR_TAG = 1 << 31 | 7 << 20 | 33
BOOT_ID = 4096 + 64 + 32


class RealCores(patients.Case):
    def setUp(self):
        super().setUp()
        if harness.SANITIZED:
            self.skipTest("a sanitizer's shadow memory would fill the core")

    def crash(self, *orders, **settings):
        pattern = pathlib.Path("/proc/sys/kernel/core_pattern").read_text()
        is_limited = resource.getrlimit(resource.RLIMIT_CORE)[1] != resource.RLIM_INFINITY
        if not pattern.startswith("core") or "/" in pattern or is_limited:
            self.skipTest("the kernel writes no core into the working folder here")
        patient = self.start(*orders, **settings)
        patient.process.communicate("dump\n")
        [core] = self.folder.glob("core*")
        return core

    def test_a_core_from_the_kernel_has_the_events_and_no_reservation(self):
        core = self.crash("items 3000", memory="8G")
        self.assertEqual(self.items(core), list(range(3000)))
        self.assertLess(core.stat().st_size, 8 << 20)

    def test_a_core_leads_to_the_live_file_of_that_very_run(self):
        core = self.crash("items 5", live="events")
        self.assertEqual(self.items(core), list(range(5)))
        (self.folder / "events").unlink()
        self.start("items 9", live="events")
        self.assertRegex(self.refusal("print", core), "live file /.*/events, which a core dump leaves out")

    def test_a_core_of_a_process_that_recorded_nothing(self):
        self.assertIn("had recorded nothing", self.refusal("print", self.crash()))

    def test_a_core_from_gcore(self):
        if not shutil.which("gcore"):
            self.skipTest("it needs gdb")
        self.need_ptrace()
        pid = self.start("items 3000", memory="8G").pid
        self.execute(["gcore", "-o", "dump", pid], env={"DEBUGINFOD_URLS": ""})
        self.assertEqual(self.items(f"dump.{pid}", "--pid", pid), list(range(3000)))
        self.assertEqual(self.items(f"dump.{pid}"), list(range(3000)))
        self.assertLess((self.folder / f"dump.{pid}").stat().st_size, 8 << 20)


class MadeUpCores(harness.Case):
    items, refusal = patients.Case.items, patients.Case.refusal

    def pool(self, count, name="pool"):
        """The bytes of a pool, which are those of a live file."""
        self.execute(harness.EMULATOR + [patients.PATIENT], input=f"items {count}\n", env={"TIMETRACE_LIVE": name})
        with open(self.folder / name, "rb") as file:
            header = file.read(4096)
            pool = header + file.read(4096 * (struct.unpack_from("<I", header, 16)[0] - 1))
        (self.folder / name).unlink()
        return pool

    def write(self, data, name="core"):
        (self.folder / name).write_bytes(data)
        return name

    def test_a_pool_in_several_segments_from_a_pipe(self):
        pool = self.pool(1000)
        self.write(cores.core([(ADDRESS + 12288, pool[12288:]), (ADDRESS, pool[:12288])]))
        self.assertEqual(self.items("-", input=(self.folder / "core").read_bytes().decode(errors="surrogateescape")),
                         list(range(1000)))

    def test_a_core_that_is_cut_gives_what_is_intact_and_says_so(self):
        core = cores.core([(ADDRESS, self.pool(3000))])
        name = self.write(core[:len(core) // 2])
        items = self.items(name)
        self.assertEqual(items, list(range(len(items))))
        self.assertTrue(500 < len(items) < 3000, len(items))
        self.assertIn("the core dump is cut short", self.timetrace("summary", name).stderr)
        self.assertIn("cut short, and there are no events before the cut",
                      self.refusal("print", self.write(core[:3000])))

    def test_cores_that_cannot_be_read(self):
        core, pool = cores.core([(ADDRESS, bytes(8192))]), self.pool(1)
        self.assertIn("no sign of the timetrace library", self.refusal("print", self.write(core)))
        self.assertIn("64-bit", self.refusal("print", self.write(core[:4] + b"\1" + core[5:])))
        self.assertIn("upgrade timetrace",
                      self.refusal("print", self.write(cores.core([(ADDRESS, pool[:8] + b"\x63" + pool[9:])]))))
        self.assertIn("gone.ttrace, which",
                      self.refusal("print", self.write(cores.core([], 7, [(ADDRESS, b"/no/gone.ttrace")]))))

    def test_a_core_holds_at_most_256_traces(self):
        pool = self.pool(1)
        segments = [(ADDRESS + (number << 32), pool) for number in range(257)]
        self.assertEqual(set(self.items(self.write(cores.core(segments[:256])))), {0})
        self.assertIn("more than 256 traces", self.refusal("print", self.write(cores.core(segments))))

    def test_anchors_that_are_too_close_get_another_or_a_note(self):
        pool = bytearray(self.pool(1))
        first = pool.index(struct.pack("<I", ANCHOR_TAG))
        ticks, raw_ns, wall_ns = struct.unpack_from("<QQq", pool, first + 4)
        rate = float(self.timetrace("print", self.write(bytes(pool))).stdout.split()[1])
        if rate == 1e9:
            self.skipTest("the fallback clock needs no rate")
        for at in range(first + 4, len(pool), 4):
            if pool[at:at + 4] == struct.pack("<I", ANCHOR_TAG):
                struct.pack_into("<QQq", pool, at + 4, ticks + int(rate * 20.5e-6), raw_ns + 20000, wall_ns + 20000)
        output = self.timetrace("print", self.write(cores.core([(ADDRESS, pool)]))).stdout
        self.assertAlmostEqual(float(output.split()[1]) / rate, 1, delta=0.01)
        pool[BOOT_ID] ^= 0x40
        output = self.timetrace("print", self.write(cores.core([(ADDRESS, pool)]))).stdout
        self.assertIn("rate was measured over only 20 µs", output)

    def test_a_pool_of_release_1(self):
        sample = harness.ROOT / "tests/api/samples/v1-live.ttrace"
        lines = [self.timetrace("print", path).stdout
                 for path in (sample, self.write(cores.core([(ADDRESS, sample.read_bytes())])))]
        self.assertEqual(lines[1], lines[0])

    def test_damage_never_crashes_the_reader(self):
        core = cores.core([(ADDRESS, self.pool(300))], 7, [(4096, b"/no/file")])
        chance, statuses = random.Random(17), set()
        pool_start = core.index(b"\x89TTRACE")
        for _ in range(10 if harness.SANITIZED or harness.EMULATOR else 60):
            damaged = bytearray(core)
            for _ in range(4):
                block = pool_start + 4096 * chance.randrange(5)
                at = chance.randrange(64, pool_start) if chance.random() < 0.3 else block + chance.randrange(128)
                damaged[at] = chance.choice([0, 1, 0x7f, 0xff])
            statuses.add(self.timetrace("print", self.write(damaged), status=None).returncode)
        self.assertIn(0, statuses)
        self.assertLessEqual(statuses, {0, 2})

    def test_a_folder_is_the_traces_in_it(self):
        (self.folder / "d" / "inner").mkdir(parents=True)
        self.write(cores.core([(ADDRESS, self.pool(2))]), "d/core")
        self.write(self.pool(3), "d/live")
        self.timetrace("export", self.write(self.pool(4)), "-o", "d/a.txt")
        self.write(self.pool(5), "d/.hidden")
        self.write(b"started\n", "d/server.log")
        self.assertEqual(sorted(self.items("d")), [0, 0, 0, 1, 1, 1, 2, 2, 3])
        self.assertIn("passed over inner and 1 more", self.timetrace("summary", "d/").stderr)
        self.assertIn("is also an input", self.refusal("export", "d", "-o", "d/a.txt"))
        self.assertIn("no traces directly in it", self.refusal("print", "d/inner"))
