"""`timetrace report`, as far as it can be checked without a browser. See also in_browser.py."""
import html
import os
import re

import harness
import script

ONE_IN_100_SLOW = [10000 if i % 100 == 50 else 100 for i in range(1000)]


def requests(latencies):
    """Each request has a step of 50 ns, and spends the rest of its time in another."""
    trace = script.Script()
    for i, latency in enumerate(latencies):
        trace.begin(10**6 * i, "handle %d", i, file="src/a.c", line=1)
        trace.point(10**6 * i + 50, "parsed", file="src/a.c", line=2)
        trace.point(10**6 * i + latency, "stored", file="src/a.c", line=3)
        trace.end(10**6 * i + latency)
    return trace


def section(page, name):
    return re.search(f"<section id={name}\\b.*?</section>", page, re.DOTALL)[0]


def words(markup):
    return html.unescape(re.sub("<[^>]*>", "", markup))


def letters(number):
    """Names that differ in digits would be one step."""
    return "".join("ghijklmnop"[int(digit)] for digit in str(number))


class Report(harness.Case):
    def report(self, trace, *options):
        self.timetrace("report", "-o", "report.html", *options, trace.save(self.folder).name)
        return (self.folder / "report.html").read_text(encoding="utf-8")

    def test_it_names_the_slow_step_and_its_lines(self):
        page = self.report(requests(ONE_IN_100_SLOW), "--span", "handle")
        finding = words(section(page, "finding"))
        self.assertIn("The slowest 1% take 9.90 µs more. All of that is in stored.", finding)
        self.assertIn("starts at a.c:2 and ends at a.c:3", finding)
        self.assertEqual(section(page, "worst").count("<b>10.0 µs</b>"), 5)
        self.assertIn("timetrace report --span handle scripted.ttrace", words(page))

    def test_the_charts_put_each_figure_on_its_tick(self):
        page = self.report(requests(ONE_IN_100_SLOW), "--span", "handle")
        curve, history = section(page, "curve"), section(page, "history")
        height = {label: y for y, label in re.findall(r'M\d+ ([\d.]+)H\d+"/><text[^>]*>([^<]*)', curve)}
        p99 = float(re.search(r"x=([\d.]+) y=\d+>99%", curve)[1])
        points = [point.split(",") for point in re.search('points="([^"]*)', curve)[1].split()]
        self.assertEqual({y for x, y in points if float(x) < p99 - 1}, {height["100 ns"]})
        self.assertEqual({y for x, y in points if float(x) > p99 + 1}, {height["10 µs"]})
        self.assertEqual(history.count(f" {height['10 µs']}h0"), 10)
        stacks = re.findall(r"width=([\d.]+)[^>]*><title>(\w+)", section(page, "comparison"))
        self.assertEqual([name for _, name in stacks], ["parsed", "stored"] * 2)
        self.assertAlmostEqual(float(stacks[3][0]) / float(stacks[2][0]), 9950 / 50, delta=3)

    def test_the_comparison_reads_as_slow_does(self):
        page = self.report(requests(ONE_IN_100_SLOW), "--span", "handle")
        self.assertRegex(words(section(page, "comparison")), "(?s)TypicalSlowExcess.*stored.*9.90 µs100% ")

    def test_without_requests_it_has_the_summary_and_the_machine(self):
        page = self.report(requests([100, 200]), "--grep=parsed|stored")
        self.assertEqual(re.findall(r"<section id=(\w+)", page), ["summary", "recording"])
        self.assertRegex(words(section(page, "recording")), "server pid 100.*alpha.*CLOCK_MONOTONIC_RAW")

    def test_it_chooses_the_requests_and_says_which(self):
        finding = words(section(self.report(requests(ONE_IN_100_SLOW)), "finding"))
        self.assertRegex(finding, "(?s)All of that is in stored.*These are the spans handle %d")

    def test_lost_events_come_first(self):
        self.execute(harness.built("examples/server") + [1000],
                     env={"TIMETRACE_RING": "16K", "TIMETRACE_OUTPUT": "in.ttrace"})
        page = self.timetrace("report", "-o", "-", "in.ttrace").stdout
        self.assertEqual(re.search(r"<section id=(\w+)", page)[1], "losses")
        self.assertIn("overwritten", section(page, "losses"))

    def test_odd_traces_give_no_odd_numbers(self):
        lone = script.Script()
        lone.point(0, "alone")
        backwards = script.Script()
        backwards.begin(100, "handle")
        backwards.end(0)
        cases = [(lone, []), (backwards, ["--span", "handle"])]
        cases += [(requests(times), ["--span", "handle"]) for times in ([50], [50] * 9, [50, 10**17])]
        for trace, options in cases:
            self.assertNotRegex(self.report(trace, *options), r"[^a-zA-Z](nan|inf)\b")

    def test_it_warns_of_too_few_requests(self):
        self.assertIn("too few to tell", self.report(requests([100, 200, 300]), "--span", "handle"))

    def test_hostile_text_is_escaped(self):
        page = self.report(script.hostile(), "--span", "=cmd")
        self.assertEqual((page.count("</script>"), page.count("<img"), page.count("\x1b")), (1, 0, 0))
        self.assertIn(script.HOSTILE_LINE, words(section(page, "summary")))

    def test_rows_past_the_limit_are_counted(self):
        for steps, remark in ((300, []), (301, ["1"])):
            trace = script.Script()
            for i in range(steps + 1):
                trace.point(i * i, letters(i))
            summary = section(self.report(trace), "summary")
            self.assertEqual(summary.count("<td class=name>"), 300)
            self.assertEqual(re.findall(r"smaller totals.*: (\d+)", summary), remark)
            self.assertIn(f">{letters(steps)}<", summary)

    def test_steps_of_the_comparison_past_the_limit_are_counted(self):
        for steps, remark in ((30, []), (31, ["1"])):
            trace = script.Script()
            for request in range(1, 5):
                trace.begin(1000 * request, "handle")
                for i in range(1, steps):
                    trace.point((1000 + i) * request, letters(i))
                trace.end(1100 * request)
            comparison = section(self.report(trace, "--span", "handle"), "comparison")
            self.assertEqual(comparison.count("<td class=name>"), 30)
            self.assertEqual(re.findall(r"lists (\d+) more", comparison), remark)
            self.assertIn("<title>other steps", comparison)

    def test_processes_and_notes_past_the_limit_are_counted(self):
        for count, remarks in ((40, []), (41, ["1", "1"])):
            trace = script.Script()
            for i in range(count):
                thread = trace.thread(trace.process(i + 1, "rank", "alpha"), i + 1, "") if i else 0
                trace.point(i, "here", thread=thread)
                trace.note(script.LOSS, f"loss {i}")
            page = self.report(trace)
            self.assertEqual((page.count(">pid "), page.count("<li>loss ")), (40, 40))
            self.assertEqual(re.findall(r"and (\d+) more", page), remarks)

    def test_text_past_the_limit_is_cut(self):
        trace = script.Script()
        for time, name in enumerate(["start", "x" * 400, "y" * 1000]):
            trace.point(time, name)
        self.assertCountEqual(re.findall("<code>([xy].*?)</code>", self.report(trace)),
                              ["x" * 400, "y" * 401 + "…"])

    def test_a_long_request_keeps_its_longest_steps(self):
        trace = script.Script()
        trace.begin(0, "handle")
        for i in range(1, 1000):
            trace.point(i + 5000 * (i >= 700), "turn %d", i)
        trace.end(7000)
        worst = section(self.report(trace, "--span", "handle"), "worst")
        self.assertEqual(worst.count("<td class=name"), 50)
        self.assertRegex(worst, "<tr class=cause>.*turn 700")
        self.assertIn("longest of its 1000 steps", worst)

    def test_the_page_stays_small(self):
        page = self.report(requests([100 + i % 977 for i in range(10000)]), "--span", "handle")
        self.assertLess(len(page), 40000)

    def test_bad_usage_names_the_cause_and_writes_nothing(self):
        path = requests([100] * 60).save(self.folder)
        for options, cause in (([], "-o FILE"),
                               (["-o", "a.html", "--span", "absent"], 'no span named "absent"'),
                               (["-o", "a.html", "--span", "handle", "--worst", "51"], "at most 50"),
                               (["-o", "a.html", "--from", "parsed"], "--to"),
                               (["-o", path], "FILE.html"), (["-o", "a.csv"], "FILE.html")):
            self.assertIn(cause, self.timetrace("report", *options, path, status=2).stderr)
        self.assertEqual(os.listdir(self.folder), [path.name])
        page = self.timetrace("report", "-o", "-", "--span", "handle", "--worst", "50", path).stdout
        self.assertEqual(page.count("<details"), 50)
