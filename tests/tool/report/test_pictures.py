"""The report's flame graphs, and its timeline of the worst request."""
import html
import re

import causes
import harness
import made_up

MS = causes.MS
BOX = re.compile(r'style="--x:([\d.]+);--w:([\d.]+);--y:(\d+)(?:;--usual:(\d+)%)?" title="[^"]*">([^<]*)<')


def boxes(markup):
    """By their text: where each starts, its width, its row, and in a flame graph the typical part of it."""
    return {html.unescape(text): (round(float(x), 2), round(float(width), 2), int(row), int(usual or 0))
            for x, width, row, usual, text in BOX.findall(markup)}


def requests(fill, count=1000):
    """Each hundredth takes 20 ms instead of 1, and `fill` adds what happens in the extra time."""
    process = made_up.Process()
    for number in range(count):
        time, is_slow = number * 30 * MS, number % 100 == 50
        process.add(time, "begin", "get", number)
        if is_slow:
            fill(process, time + MS)
        process.add(time + (20 * MS + number if is_slow else MS), "end", id=number)
    return process


class Pictures(harness.Case):
    def report(self, process):
        self.page = self.timetrace("report", "-o", "-", process.save(self.folder / "in.ttrace")).stdout

    def flames(self):
        return [boxes(flame) for flame in re.findall(r'"rows flame".*?</div>', self.page, re.DOTALL)]

    def lanes(self):
        timeline = re.search("<section id=timeline.*?</section>", self.page, re.DOTALL)[0]
        return {html.unescape(re.sub("<[^>]*>", " ", lane.split("</div>")[0])).strip(): boxes(lane)
                for lane in timeline.split("<div><b>")[1:]}

    def test_the_flame_graph_parts_typical_from_extra_and_shows_the_holder(self):
        process = causes.loop()
        self.report(process)
        slow, typical = self.flames()
        self.assertEqual(slow["serve"], (0, 0.8, 2, 10))
        self.assertEqual(slow["parse"], (0.72, 0.08, 3, 100))
        self.assertEqual(slow[causes.ODD], (0, 0.72, 3, 0))
        self.assertEqual(slow[f"held by {process.pid + 2}"], (0, 0.64, 5, 0))
        self.assertEqual(slow["fsync on /data/log 1"], (0, 0.48, 7, 0))
        self.assertEqual(set(typical), {"(request)", "main", "serve", "parse"})
        self.assertNotIn("<T>", self.page)

    def test_the_timeline_has_the_holder_and_no_bystander(self):
        process = causes.loop()
        self.report(process)
        loop, holder = process.pid + 1, process.pid + 2
        lanes = self.lanes()
        self.assertEqual(list(lanes), ["The request", f"{loop}  runs the request",
                                       f"{holder}  holds db;mutex, which {loop} waits for"])
        _, own, other = lanes.values()
        self.assertEqual(own[f"pthread_mutex_lock on db;mutex, held by {holder}"][:2], (0.07, 0.53))
        self.assertEqual(own[causes.ODD][:3], (0.07, 0.6, 2))
        self.assertEqual(other["fsync on /data/log 1"][:2], (0.2, 0.4))

    def test_the_timeline_follows_a_chain_and_says_what_is_missing(self):
        def fill(process, time):
            process.wait(time, 19 * MS, "lock", "lock", ["get"], "first", 2)
            process.wait(time - 5 * MS, 15 * MS, "lock", "lock", ["flush"], "second", 3, thread=2)
            process.wait(time - 9 * MS, 2 * MS, "lock", "lock", ["flush"], "earlier", 4, thread=2)
            process.add(time, "span", "rotate", thread=3).add(time + 9 * MS, "close", thread=3)
            process.add(time, "span", "unrelated", thread=4).add(time + 10, "close", thread=4)
        self.report(requests(fill).lapse("samples", 950 * 30 * MS, 951 * 30 * MS))
        lanes = self.lanes()
        self.assertEqual([re.search(r"holds (\w+)", title)[1] for title in list(lanes)[2:]], ["first", "second"])
        self.assertEqual(list(lanes.values())[3]["rotate"][:2], (0.05, 0.45))
        self.assertIn("some samples may be missing", list(lanes)[1])

    def test_spans_are_frames(self):
        self.report(requests(lambda process, time: process.add(time, "span", "outer").add(time + MS, "span", "a;b")
                             .add(time + 11 * MS, "close").add(time + 19 * MS, "close")))
        self.assertEqual(self.flames()[0]["a;b"][1:], (0.5, 2, 0))
        self.assertEqual(list(self.lanes().values())[1]["a;b"][:3], (0.1, 0.5, 1))

    def test_deep_stacks_and_many_samples_leave_the_page_small(self):
        callers = [f"call{depth}" for depth in range(200)]

        def fill(process, time):
            for part in range(400):
                process.sample(time + part * MS // 22, callers + ["culprit", f"leaf{part}", "inner"], MS // 22)
        self.report(requests(fill, count=500))
        slow = self.flames()[0]
        self.assertLess(slow["culprit"][2], 16)
        self.assertTrue(any(re.fullmatch(r"\(1\d\d more calls\)", name) for name in slow))
        self.assertIn("culprit", list(self.lanes().values())[1])
        self.assertLess(len(self.page), 400_000)
