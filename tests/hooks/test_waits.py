"""`timetrace run --waits`, on programs that really wait."""
import os
import re
import shutil
import struct
import unittest

import harness

WAITER = harness.BUILD / "tests/hooks/programs/waiter"
UNCHANGED = harness.BUILD / "tests/hooks/programs/unchanged"
SLEEPER = harness.BUILD / "tests/hooks/programs/sleeper"
HOOKS = harness.BUILD / "libtimetrace-waits.so"
SOURCE = harness.ROOT / "tests/hooks/programs/waiter.c"
HAS_NAMES = "LIBDW" in harness.LIBRARIES
TURN_BEGINS = re.compile(re.escape(struct.pack("<I", 1 << 31 | 4 << 20 | 14)) + rb".{8}[\1\3\5\7]\0\0\0", re.S)


@unittest.skipIf(harness.SANITIZED, "a sanitized library cannot be preloaded")
class Case(harness.Case):
    def launch(self, *command, options=(), **others):
        if harness.EMULATOR:
            self.skipTest("the command cannot start an emulated program")
        return self.timetrace("run", "--waits", *options, "--", *command, timeout=60, **others)

    def lines(self, *arguments):
        text = self.timetrace("print", *(arguments or ["timetrace.ttrace"])).stdout
        return [line.split("): ", 1)[1] for line in text.splitlines() if " ns (+" in line]

    def assert_line(self, pattern, *callers):
        """`callers` must be on its stack in this order."""
        found = [line for line in self.lines() if re.search(pattern, line)]
        self.assertTrue(found, "\n".join([pattern] + self.lines()[:40]))
        if HAS_NAMES and callers:
            self.assertRegex(found[0], r"(, in|<) " + r"\b.* < ".join(callers) + r"\b")

    def lock(self, name):
        return name if HAS_NAMES else r"waiter\+0x\w+"


class Limits(Case):
    def depths(self, *arguments):
        self.launch(SLEEPER, *arguments, options=["--stream"])
        return [line.count(" < ") + 1 for line in self.lines() if line.startswith("usleep")]

    def test_a_stack_has_at_most_32_calls(self):
        outer = self.depths("1", "1")[0] - 1
        self.assertEqual([self.depths(str(calls - outer), "1") for calls in (31, 32, 33)], [[31], [32], [32]])

    def test_waits_past_the_limit_of_stacks_keep_their_caller(self):
        for past in 0, 1:
            depths = self.depths("16", str(16384 + past))
            self.assertEqual((len(depths), depths.count(1)), (16384 + past, past))
            notes = self.timetrace("summary", "timetrace.ttrace").stderr
            self.assertEqual("too many different stacks" in notes, bool(past))


class Kinds(Case):
    def test_a_mutex_has_its_symbol_its_holder_and_its_stack(self):
        self.launch(WAITER, "mutex")
        self.assert_line(rf"pthread_mutex_lock waited \S+ ns for {self.lock('db_mutex')}, held by \[helper\], in",
                         "lock_wrapper", "get", "beside", "main")

    def test_a_writer_learns_of_the_reader(self):
        for scene in "rwlock", "two_readers":
            self.launch(WAITER, scene)
            self.assert_line(rf"pthread_rwlock_wrlock .* for {self.lock('table_lock')}, held by \[helper\],",
                             "change_table")

    def test_a_condition_and_a_semaphore_have_their_wakers(self):
        self.launch(WAITER, "condition")
        self.assert_line(rf"pthread_cond_wait .* for {self.lock('has_work')}, woken by \[helper\]", "take_work")
        self.launch(WAITER, "semaphore")
        self.assert_line(rf"sem_wait .* for {self.lock('tickets')}, woken by \[helper\]", "take_ticket")

    def test_a_sleep_and_a_join(self):
        self.launch(WAITER, "sleep_and_join")
        self.assert_line(r"usleep waited \S+ ns, in", "nap")
        self.assert_line(r"pthread_join waited \S+ ns for \[", "beside")
        self.assertIn("there are no events", self.timetrace("summary", "timetrace.ttrace").stderr)

    def test_a_read_names_its_pipe_or_its_peer(self):
        self.launch(WAITER, "pipe_read")
        self.assert_line(r"read waited \S+ ns for pipe:\[\d+\]", "read_reply")
        port = self.launch(WAITER, "socket_read").stdout.strip()
        self.assert_line(rf"read waited \S+ ns for socket to 127\.0\.0\.1:{port},", "read_reply")

    def test_calls_that_return_at_once_are_no_waits(self):
        self.launch(WAITER, "quick_calls")
        self.assertLess(len(self.lines()), 1000)
        self.assertNotIn("pthread_mutex_lock", "".join(self.lines()))

    def test_a_wait_that_never_ends(self):
        self.launch(WAITER, "stuck", status=128 + 9)
        self.assert_line(rf"pthread_mutex_lock .* \(unfinished\) for {self.lock('db_mutex')}, held by \[", "get")

    def test_a_handlers_wait_comes_after_the_start_of_the_one_that_it_interrupts(self):
        self.launch(WAITER, "in_handler")
        calls = [call for call in re.findall(r"(\w+) waited", "\n".join(self.lines())) if call in ("read", "usleep")]
        self.assertEqual(calls, ["read", "usleep"])

    def test_a_wait_in_a_handler_that_interrupts_the_hooks_is_noted(self):
        if self.launch(WAITER, "inside_hooks", status=None).returncode == 77:
            self.skipTest("there are no seccomp filters here")
        self.assertIn("some waits are missing", self.timetrace("print", "timetrace.ttrace", status=None).stdout)

    def test_a_child_has_waits_of_its_own(self):
        self.assertIn("2 processes", self.launch(WAITER, "family").stderr)
        sleepers = {line.split("/")[0] for line in self.lines() if "usleep" in line}
        self.assertEqual(len(sleepers), 2)

    @unittest.skipUnless(HAS_NAMES, "this build has no libdw")
    def test_plugins_that_are_unloaded_and_take_each_others_place(self):
        source = "#include <unistd.h>\nvoid NAME(void) { usleep(100); }\nvoid sleep_in_plugin(void) { NAME(); }"
        for name in "alpha", "bravo":
            self.execute(harness.CC + ["-shared", "-fPIC", f"-DNAME={name}", "-xc", "-", "-o", f"{name}.so"],
                         input=source)
        self.launch(WAITER, "in_plugins")
        for name in "alpha", "bravo":
            self.assert_line(f"usleep .* in {name}", "sleep_in_plugin", "main")


class Turns(Case):
    def test_a_handlers_poll_is_a_wait_inside_its_turn(self):
        for scene in "short_loop", "loop_with_large_frame":
            self.launch(WAITER, scene)
            self.assert_line(r"poll waited \S+ ns for pipe:", "await_backend")
            self.assertEqual(len(TURN_BEGINS.findall((self.folder / "timetrace.ttrace").read_bytes())), 201)

    def test_the_slowest_turn_outlasts_the_ring(self):
        self.launch(WAITER, "long_loop", options=["--ring", "16K"])
        self.assert_line("poll waited", "await_backend")
        self.assertIn("older waits and turns", self.timetrace("print", "timetrace.ttrace").stdout)

    def test_the_slowest_turn_outlasts_a_bounded_file(self):
        self.launch(WAITER, "long_loop", options=["--stream", "--max-size", "512K"])
        self.assert_line("poll waited", "await_backend")

    def test_an_export_says_the_same(self):
        self.launch(WAITER, "mutex")
        self.timetrace("export", "-o", "again.ttrace", "timetrace.ttrace")
        self.assertEqual(*[[re.sub(r"\S+ ns", "", line) for line in self.lines(name)]
                           for name in ("again.ttrace", "timetrace.ttrace")])


class BesideTheLibrary(Case):
    def build(self, *flags):
        self.execute(harness.CC + ["-O1", "-D_GNU_SOURCE", "-DWITH_EVENTS", "-pthread", "-I", harness.ROOT / "include",
                                   SOURCE, *flags, "-o", "waiter"])
        return self.folder / "waiter"

    def check(self, program):
        result = self.launch(program, "mutex", env={"TIMETRACE_OUTPUT": "own.txt"})
        self.assertIn("1 process", result.stderr)
        main = self.lines()[[line.split()[-1] for line in self.lines()].index("before")].split()[0]
        calls = [line.split()[1] for line in self.lines() if line.startswith(main)]
        self.assertEqual(calls[:3], ["before", "pthread_mutex_lock", "after"])
        self.assertEqual([path.name for path in self.folder.glob("own*")], ["own.txt"])
        self.assertEqual(self.lines("own.txt"), ["before", "after"])

        self.launch(program, "own_calls")
        self.assertEqual(set(re.findall(r"(\w+) waited", "\n".join(self.lines()))), {"usleep"})

        self.launch(program, "long_loop", options=["--ring", "16K"])
        calls = [line.split(":")[0].split(" waited")[0] for line in self.lines()]
        start = calls.index("begin request 2000")
        self.assertEqual(calls[start + 1:start + 3], ["poll", "end request 2000"])

    def test_a_childs_output_has_its_usual_name(self):
        source = """#include <pthread.h>
            #include <sys/wait.h>
            #include <timetrace.h>
            #include <unistd.h>
            static void *idle(void *unused) { return unused; }
            int main(void) {
                pthread_t thread;
                pthread_create(&thread, NULL, idle, NULL), pthread_join(thread, NULL);
                if (fork()) wait(NULL);
                TimeTrace_record("done");
            }"""
        self.execute(harness.CC + ["-I", harness.ROOT / "include", "-xc", "-", "-pthread", "-L", harness.BUILD,
                                   f"-Wl,-rpath,{harness.BUILD}", "-ltimetrace"], input=source)
        self.launch("./a.out", env={"TIMETRACE_OUTPUT": "own.%p.txt"})
        self.assertEqual([path.name.count(".") for path in self.folder.glob("own.*")], [2, 2])

    def test_the_static_library(self):
        self.check(self.build("-no-pie", harness.BUILD / "libtimetrace.a"))

    def test_the_shared_library(self):
        self.check(self.build("-L", harness.BUILD, f"-Wl,-rpath,{harness.BUILD}", "-ltimetrace"))


class NoHarm(Case):
    def preloaded(self, *command):
        """Without `run`, so that it works under an emulator too."""
        if harness.EMULATOR:
            start = harness.EMULATOR + ["-E", f"LD_PRELOAD={HOOKS}"]
        else:
            start = ["env", f"LD_PRELOAD={HOOKS}"]
        return self.execute(start + list(command), env={"TIMETRACE_LIVE": f"{self.folder}/"})

    def test_results_errno_cancellation_and_versions(self):
        plain = self.execute(harness.EMULATOR + [UNCHANGED]).stdout
        self.assertIn("read cancels: 1\n", plain)
        self.assertIn("pthread_mutex_timedlock cancels: 0\n", plain)
        self.assertEqual(self.preloaded(UNCHANGED).stdout, plain)
        self.assertIn("usleep waited", "\n".join(self.lines(self.folder)))

    def test_with_no_room_for_a_file_the_note_is_runs_and_the_programs_descriptors_stay_clean(self):
        result = self.launch(WAITER, "confined")
        self.assertEqual(result.stdout, "")
        self.assertIn("events may be missing", result.stderr)

    def test_a_library_that_wraps_locks_before_us_sees_no_call_of_ours(self):
        names = "pthread_mutex_trylock", "pthread_rwlock_trywrlock"
        self.execute(harness.CC + ["-shared", "-fPIC", "-xc", "-", "-o", "spy.so"],
                     input="".join(f"int {name}(void *lock) {{ __builtin_trap(); }}\n" for name in names))
        for scene in "mutex", "rwlock":
            self.launch("sh", "-c", 'LD_PRELOAD=./spy.so:$LD_PRELOAD exec "$0" "$1"', WAITER, scene)
            self.assert_line("held by")

    def test_a_stack_is_unwound(self):
        self.preloaded(WAITER, "quick_calls")
        pool = next(self.folder.glob("*.ttrace")).read_bytes()
        tag, = struct.unpack_from("<I", pool, pool.index(b"usleep\0") - 12)
        self.assertGreaterEqual(((tag >> 20 & 0x3ff) - 11) // 2, 3)

    def test_only_wrappers_are_exported(self):
        symbols = set(re.findall(r" [TD] (\w+)", self.execute(["nm", "-D", "--defined-only", HOOKS]).stdout))
        wrapped = set(re.findall(r"^CALL\((\w+)", (harness.ROOT / "src/hooks/waits/calls.def").read_text(), re.M))
        self.assertEqual(symbols - wrapped, {"TimeTraceWaits_peer_v1"})
        self.assertGreater(len(symbols), 60)

    def test_a_malloc_that_takes_locks(self):
        source = """#include <pthread.h>
            #include <stddef.h>
            #include <unistd.h>
            void *__libc_calloc(size_t, size_t), *__libc_malloc(size_t);
            static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
            #define LOCKED(call) pthread_mutex_lock(&lock); usleep(10); void *p = call; pthread_mutex_unlock(&lock);
            void *malloc(size_t n) { LOCKED(__libc_malloc(n)) return p; }
            void *calloc(size_t n, size_t m) { LOCKED(__libc_calloc(n, m)) return p; }"""
        self.execute(harness.CC + ["-shared", "-fPIC", "-xc", "-", "-o", "malloc.so"], input=source)
        self.launch(WAITER, "socket_read", env={"LD_PRELOAD": str(self.folder / "malloc.so")})
        self.assert_line("usleep", "[cm]alloc")


class Launching(Case):
    def test_the_users_preload_stays_first(self):
        result = self.launch("sh", "-c", "echo $LD_PRELOAD", env={"LD_PRELOAD": "libm.so.6"})
        self.assertEqual(result.stdout, f"libm.so.6:{HOOKS.resolve()}\n")

    def test_a_static_program_gets_a_message(self):
        self.execute(harness.CC + ["-static", "-xc", "-", "-o", "static"], input="int main(void) { return 5; }")
        self.assertIn("it is linked statically", self.launch("./static", status=5).stderr)
        self.assertIn("it is linked statically", self.timetrace("print", "timetrace.ttrace", status=None).stdout)

    @unittest.skipIf(os.geteuid(), "only root can give a file away")
    def test_a_setuid_program_gets_a_message(self):
        program = shutil.copy("/bin/true", self.folder)
        os.chown(program, 65534, 65534)
        os.chmod(program, 0o4755)
        self.assertIn("is setuid", self.launch(program).stderr)

    def test_a_prefix_that_was_moved_to_a_path_with_a_space(self):
        if harness.EMULATOR:
            self.skipTest("the command cannot start an emulated program")
        for folder in "bin", "libexec/timetrace":
            (self.folder / "my prefix" / folder).mkdir(parents=True)
        run = [shutil.copy(harness.BUILD / "timetrace", self.folder / "my prefix/bin"), "run", "--waits"]
        self.assertIn("no waits are recorded: libtimetrace-waits.so is neither", self.execute(run + ["true"]).stderr)
        shutil.copy(HOOKS, self.folder / "my prefix/libexec/timetrace")
        self.execute(run + [WAITER, "quick_calls"])
        self.assert_line("usleep", "nap")
