"""Requests that are suspended, fan out, nest, share an id, or are named at run time."""
import harness
import made_up
from tests.tool.analyze.known import Case, Thread

US, MS = 10**3, 10**6
REQUESTS = harness.built("tests/tool/analyze/programs/requests")


class Shapes(Case):
    def paragraph(self, *arguments):
        return self.timetrace("slow", *arguments).stdout.splitlines()[0]

    def test_a_request_that_awaits_a_reply_does_not_blame_what_its_loop_ran(self):
        """Each millisecond begins one request, and finishes one whose reply has come."""
        loop, due = made_up.Process(), {}
        for tick in range(2100):
            now = tick * MS
            if tick < 2000:
                loop.add(now, "begin", "get", tick).add(now + 1, "point", "asked").add(now + 2, "leave")
                due.setdefault(tick + (30 if tick % 50 == 7 else 0), []).append(tick)
            for place, id in enumerate(due.get(tick, [])):
                start = now + 10 * US + place * 480 * US
                loop.add(start, "enter", id=id).sample(start + US, ["main", "render"], 470 * US)
                loop.add(start + 470 * US, "point", "rendered").add(start + 470 * US + 1, "end", id=id)
            loop.sample(now + 990 * US, ["main", "render"], 500 * US)
        paragraph = self.paragraph(loop.save(self.folder / "t.ttrace"))
        self.assertIn("in the queue after `asked`", paragraph)
        self.assertNotRegex(paragraph, "render|backlog")

    def fan_out(self, parent_waits_inside):
        """Only the disk is ever slow."""
        parent, disk, cache = 1, 2, 3
        process = made_up.Process()
        for id in range(600):
            now, read = id * 50 * MS, 40 * MS if id % 40 == 7 else 100 * US
            process.add(now, "begin", "query", id).add(now + 1, "leave")
            process.add(now + 10, "enter", id=id, thread=disk).add(now + 20, "enter", id=id, thread=cache)
            process.add(now + 50 * US, "point", "cache read", thread=cache).add(now + 51 * US, "leave", thread=cache)
            process.add(now + read, "point", "disk read", thread=disk).add(now + read + 1, "leave", thread=disk)
            process.add(now + (60 * US if parent_waits_inside else read + 10), "enter", id=id, thread=parent)
            process.add(now + read + 20, "point", "merged").add(now + read + 30, "end", id=id)
        return self.paragraph(process.save(self.folder / "t.ttrace"))

    def test_of_two_shards_the_slow_one_is_named_and_waits_for_nobody(self):
        self.assertRegex(self.fan_out(False), r"of that is in `disk read`\.$")

    def test_a_step_that_only_waits_for_a_shard_is_no_cause(self):
        self.assertIn("may only have waited for that thread", self.fan_out(True))

    def test_the_steps_of_a_nested_request_are_the_outer_ones_too(self):
        thread = Thread()
        for id in range(1000):
            thread.request(US, "http %u", id).record(100, "parsed").request(10, "sql %u", 5000 + id)
            thread.record(MS if id % 50 == 7 else 100, "scanned").close(10).record(100, "rendered").close(10)
        self.assertRegex(self.paragraph("--span=http", self.play(thread)), r"of that is in `scanned`\.$")

    def test_self_time_around_requests_adds_up(self):
        thread = Thread().scope(0, "loop").begin_request(10, "get %u", 1).scope(10, "process")
        thread.end_request(100, 1).scope(10, "log").close(1000).close(10).close(10)
        rows = self.rows("summary", self.play(thread))
        self.assertEqual(float(rows["loop"]["self_ns"]), float(rows["loop"]["total_ns"]) - 100 - 1000)

    def test_kept_requests_with_one_id_are_not_joined(self):
        longest = self.execute(REQUESTS + ["reuse"], env={"TIMETRACE_OUTPUT": "t.ttrace", "TIMETRACE_RING": "32K"})
        rows = harness.csv_rows(self.timetrace("export", "--format=csv", "-o-", "t.ttrace").stdout)
        durations = [float(row["duration_ns"]) for row in rows if row["duration_ns"]]
        self.assertLessEqual(max(durations), 1.01 * float(longest.stdout))

    def test_span_knows_names_that_are_made_at_run_time(self):
        self.execute(REQUESTS + ["names"], env={"TIMETRACE_OUTPUT": "t.ttrace"})
        for name, count in ("GET", 20), ("GETA", 10), ("GE", 30), ("ALL", 10), ("read", 24), ("ahead", 6):
            self.check(self.rows("diff", "--span", name, "t.ttrace", "t.ttrace")[name], before_count=count)
