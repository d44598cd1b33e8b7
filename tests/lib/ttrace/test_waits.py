"""Waits and turns in files whose every time is made up."""
import struct

import harness
import made_up


def server():
    process = made_up.Process().add(0, "point", "start").add(9000, "point", "done")
    process.turn(1000, 7000)
    process.wait(2000, 5000, "lock", "pthread_mutex_lock", ["main", "get@db.c:12"], "db_mutex", other=2)
    process.wait(8000, 500, "poll", "epoll_wait", flags=["idle", "unfinished"])
    return process


def with_companion(program, companion, path):
    """One file with both pools, as if they were of one process."""
    companion.pid, companion.flags = program.pid, companion.flags | 1 << 11
    for process in program, companion:
        process.records.append(made_up.record(made_up.RECORD | 33, struct.pack("<3Q", *[10**12 + 10**6] * 3)))
    own, other = program.save(path).read_bytes(), companion.save(path).read_bytes()[4096:]
    other = other.replace(struct.pack("<Q", 10**19 + program.pid), struct.pack("<Q", 10**19 + 1))
    path.write_bytes(own[:16] + struct.pack("<I", len(own + other) // 4096) + own[20:] + other)
    return path


class Waits(harness.Case):
    def messages(self, *arguments):
        lines = self.timetrace("print", *arguments).stdout.splitlines()
        return [line.split("): ", 1)[1] for line in lines if " ns (+" in line]

    def test_a_wait_is_a_line_and_a_turn_is_none(self):
        process = server()
        own, holder = process.pid + 1, process.pid + 2
        self.assertEqual(self.messages(process.save(self.folder / "a.ttrace")), [
            f"[{own}] start",
            f"[{own}] pthread_mutex_lock waited 5000.0 ns for db_mutex, held by [{holder}], in get (db.c:12) < main",
            f"[{own}] epoll_wait idled 500.0 ns (unfinished)",
            f"[{own}] done"])

    def test_an_export_keeps_waits_and_turns(self):
        path = server().save(self.folder / "a.ttrace")
        self.timetrace("export", "-o", "b.ttrace", path)
        self.assertEqual(self.messages("b.ttrace"), self.messages(path))
        self.assertEqual((self.folder / "b.ttrace").read_bytes().count(struct.pack("<I", 1 << 31 | 4 << 20 | 14)), 2)

    def test_grep_sees_the_object(self):
        self.assertEqual(len(self.messages("--grep", "db_mutex", server().save(self.folder / "a.ttrace"))), 1)

    def test_names_stay_text(self):
        process = made_up.Process().wait(0, 10, "io", "read", object="a\n\x1b[0m")
        self.assertEqual(self.messages(process.save(self.folder / "a.ttrace")), [r"read waited 10.0 ns for a\n\x1b[0m"])

    def test_a_wait_with_no_site_is_noted(self):
        process = made_up.Process().add(0, "point", "start").layer(5, 13, struct.pack("<2Q3I", 0, 0, 7, 0, 0))
        self.assertIn("some waits are left out", self.timetrace("print", process.save(self.folder / "a.ttrace"),
                                                                status=None).stdout)

    def test_turns_leave_the_programs_requests_alone(self):
        process = made_up.Process().add(0, "begin", "get", id=0).add(900, "end", id=0).turn(100, 200)
        self.assertEqual(self.messages(process.save(self.folder / "a.ttrace")),
                         ["begin request 0: get", "end request 0: get (900.0 ns)"])

    def test_a_companion_shares_the_programs_threads(self):
        program = made_up.Process().add(0, "point", "before").add(900, "point", "after")
        companion = made_up.Process().wait(100, 700, "sleep", "usleep")
        self.assertEqual(self.messages(with_companion(program, companion, self.folder / "a.ttrace")),
                         ["before", "usleep waited 700.0 ns", "after"])
