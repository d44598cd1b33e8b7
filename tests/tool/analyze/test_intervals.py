"""The rows of `summary` for requests and for spans that do not simply nest, and `print --request`."""
import harness
import reading
from made_up import Process
from tests.tool.analyze.known import Case


class Intervals(Case):
    def kind(self, kind, *arguments):
        result = self.timetrace("summary", "--format=csv", *arguments)
        self.notes = result.stderr
        return {row["name"]: row for row in harness.csv_rows(result.stdout) if row["kind"] == kind}

    def scene(self, name):
        self.execute(harness.built("tests/tool/analyze/programs/unnested") + [name, "t"],
                     env={"TIMETRACE_CLOCK": "monotonic"})
        return self.kind("span", "t")

    def server(self):
        """Requests overlap on an event loop, and end on a worker."""
        server = Process()
        for id, start in (0, 0), (7, 100), (8, 200):
            server.add(start, "begin", "get %lu", id, argument=id % 2).add(start + 10, "leave")
            server.add(start + 20, "point", "polled %lu", argument=7)
            start = 1000 + start * 10
            server.add(start, "enter", id=id, thread=2).add(start + 10, "span", "look up", thread=2)
            server.add(start + 30, "end", id=id, thread=2).add(start + 40, "close", thread=2)
        server.add(300, "begin", "put", 9).add(310, "span", "waits in the queue").add(320, "leave")
        return server.add(5000, "end", id=55, thread=2).save(self.folder / "server")

    def test_recursion_counts_once_in_the_total(self):
        rows = self.scene("recursion")
        self.assertEqual(list(rows), ["load", "walk", "ping", "pong"])
        self.check(rows["walk"], count=20, total_ns=200, self_ns=200, mean_ns=105)
        self.check(rows["ping"], count=3, total_ns=60, self_ns=30)
        self.check(rows["pong"], count=3, total_ns=50, self_ns=30)

    def test_a_longjmp_leaves_only_its_own_spans_unfinished(self):
        rows = self.scene("longjmp")
        self.check(rows["request"], count=1000, unfinished=0, median_ns=110, p90_ns=1010)
        self.check(rows["parse"], count=900, unfinished=100, max_ns=10)
        self.assertIn('100 spans, such as "parse", never ended', self.notes)

    def test_scopes_that_end_out_of_order_are_finished(self):
        trace = Process().add(0, "scope", "quick").add(5, "scope", "slow")
        trace.close_scope(1000, "quick").close_scope(51000, "slow")
        rows = self.kind("span", trace.save(self.folder / "t"))
        self.check(rows["quick"], count=1, total_ns=1000, unfinished=0)
        self.check(rows["slow"], count=1, total_ns=50995, unfinished=0)
        self.assertIn("did not nest", self.notes)

    def test_each_kind_of_request_has_a_row(self):
        trace = self.server()
        rows = self.kind("request", trace)
        self.check(rows["get %lu"], count=3, min_ns=1030, median_ns=1930, max_ns=2830, unfinished=0, self_ns="")
        self.check(rows["put"], count=0, unfinished=1)
        self.assertIn("1 request whose begin", self.notes)
        self.check(self.kind("span", trace)["waits in the queue"], count=0, unfinished=1)
        rows = self.kind("request", "--group-by=arg1", trace)
        self.assertEqual({name: row["count"] for name, row in rows.items()},
                         {"get %lu [arg1=0]": "2", "get %lu [arg1=1]": "1", "put": "0"})
        tables = self.timetrace("summary", trace).stdout.split("\n\n")
        self.assertEqual([table.split()[0] for table in tables], ["request", "span", "step"])

    def test_a_request_that_a_filter_cuts_is_unfinished_once(self):
        trace = self.server()
        self.check(self.kind("request", "--since=50ns", trace)["get %lu"], count=2, unfinished=1)
        self.check(self.kind("request", "--until=2500ns", trace)["get %lu"], count=2, unfinished=1)

    def test_print_one_request(self):
        trace = self.server()
        for id, times in ("7", [100, 110, 2000, 2010, 2030, 2040]), ("0x0", [0, 10, 1000, 1010, 1030, 1040]):
            events = reading.events_in(self.timetrace("print", "--request", id, trace).stdout)
            self.assertEqual([time for time, _ in events], times)
        self.assertIn("no event passes", self.timetrace("print", "--request=1", trace).stderr)
        self.refused("is not an id", "print", "--request=-1", trace)
        self.refused("use --grep", "print", "--request=7", self.write([(0, "got 7")]))
