"""`make test-browser`: opens reports in headless Chromium."""
import re

import causes
import harness
import script
from tests.tool.report import chromium

FIGURES = ["count", "min_ns", "median_ns", "mean_ns", "p90_ns", "p99_ns", "p999_ns", "max_ns", "total_ns"]
UNITS = {"ns": 1, "µs": 1e3, "ms": 1e6, "s": 1e9}
REQUESTS = ["--span", "increment"]


class Report(harness.Case):
    @classmethod
    def setUpClass(cls):
        cls.browser = chromium.Chromium()
        cls.addClassCleanup(cls.browser.close)

    def demo(self):
        self.execute(harness.built("examples/server") + [5000],
                     env={"TIMETRACE_RING": "4M", "TIMETRACE_OUTPUT": "demo.ttrace"})
        return "demo.ttrace"

    def show(self, *arguments, **window):
        self.timetrace("report", "-o", "report.html", *arguments)
        self.browser.open(self.folder / "report.html", **window)

    def tearDown(self):
        self.browser.evaluate("0")
        self.assertEqual(self.browser.reported("Runtime.exceptionThrown", "Runtime.consoleAPICalled",
                                               "Log.entryAdded", "Page.javascriptDialogOpening"), [])
        requests = [sent["request"]["url"] for sent in self.browser.reported("Network.requestWillBeSent")]
        self.assertEqual(set(requests) - {"data:,"}, {(self.folder / "report.html").as_uri()})

    def each(self, selector, expression):
        return self.browser.evaluate(f"[...document.querySelectorAll('{selector}')].map(e => {expression})")

    def table(self, section):
        """Each cell as its text and its exact value."""
        return self.each(f"#{section} tbody tr", """[...e.cells].map(cell =>
            [(cell.querySelector('code') || cell).textContent.trim(), Number(cell.dataset.value)])""")

    def click_heading(self, title):
        self.browser.click("[...document.querySelectorAll('#summary th button')]"
                           f".find(button => button.textContent === '{title}')")

    def assert_time(self, cell, nanoseconds):
        (number, unit), exact = cell[0].split(), cell[1]
        self.assertAlmostEqual(exact, float(nanoseconds), delta=0.11)
        self.assertAlmostEqual(float(number) * UNITS[unit], exact, delta=0.06 + abs(exact) * 0.0051)

    def test_its_figures_are_those_of_summary(self):
        self.show(self.demo())
        expected = harness.csv_rows(self.timetrace("summary", "--format", "csv", "demo.ttrace").stdout)
        shown = {(row[0][0], row[1][0]): row[3:12] for row in self.table("summary")}
        self.assertGreater(len(expected), 5)
        self.assertCountEqual(shown, [(row["kind"], row["name"]) for row in expected])
        for row in expected:
            count, *times = shown[row["kind"], row["name"]]
            self.assertEqual(count, [f"{int(row['count']):,}", int(row["count"])])
            for cell, column in zip(times, FIGURES[1:]):
                self.assert_time(cell, row[column])

    def test_its_comparison_is_that_of_slow(self):
        self.show(*REQUESTS, self.demo())
        expected = harness.csv_rows(self.timetrace("slow", "--format=csv", *REQUESTS, "demo.ttrace").stdout)
        shown = self.table("comparison")
        self.assertEqual([row[0][0] for row in shown], [row["name"] for row in expected])
        for cells, row in zip(shown, expected):
            for cell, column in zip(cells[1:], ("typical_ns", "slow_ns", "excess_ns")):
                self.assert_time(cell, row[column])
        paragraph = self.timetrace("slow", *REQUESTS, "demo.ttrace").stdout.split("\n")[0]
        self.assertIn(paragraph.replace("`", ""), self.each(".finding", "e.textContent")[0].replace("`", ""))

    def test_a_click_sorts_by_value_and_another_reverses(self):
        self.show(self.demo())
        for title, column, part, starts_high in (("Max", 10, 1, True), ("Name", 1, 0, False)):
            values = [row[column][part] for row in self.table("summary")]
            for is_reversed in (starts_high, not starts_high):
                self.click_heading(title)
                self.assertEqual([row[column][part] for row in self.table("summary")],
                                 sorted(values, reverse=is_reversed))
                self.assertEqual(self.each("#summary [aria-sort]", "e.textContent"), [title])

    def test_text_is_readable_in_light_and_dark(self):
        self.demo()
        pages = []
        for scheme in ("light", "dark"):
            self.show(*REQUESTS, "demo.ttrace", scheme=scheme)
            card = luminance(self.each("#summary", "getComputedStyle(e).backgroundColor")[0])
            colours = self.each("td, th, p, code, .source", "getComputedStyle(e).color")
            for colour in set(colours + self.each("text:not(.number)", "getComputedStyle(e).fill")):
                low, high = sorted([card, luminance(colour)])
                self.assertGreater((high + 0.05) / (low + 0.05), 4.5, colour)
            pages.append(card)
        self.assertGreater(pages[0], pages[1] + 0.8)

    def test_a_narrow_window_does_not_scroll_sideways(self):
        self.show(*REQUESTS, self.demo(), width=400)
        self.assertLessEqual(self.browser.evaluate("document.documentElement.scrollWidth"), 400)

    def widths(self, selector):
        """Of the boxes by their text, as parts of what holds them."""
        return dict(self.each(f"{selector} .box", "[e.textContent, e.offsetWidth / e.offsetParent.offsetWidth]"))

    def test_a_flame_graph_is_to_scale_and_zooms(self):
        self.show(causes.loop().save(self.folder / "in.ttrace"))
        lock = "pthread_mutex_lock on db;mutex"
        self.assertAlmostEqual(self.widths("#flames > .flame")[lock], 8 / 12.5, delta=0.002)
        for name, share, parse in (causes.ODD, 8 / 9, 0), ("(request)", 8 / 12.5, 1 / 12.5):
            self.browser.click(f"[...document.querySelectorAll('.box')].find(box => box.textContent === {name!r})")
            widths = self.widths("#flames > .flame")
            self.assertAlmostEqual(widths[lock], share, delta=0.002)
            self.assertAlmostEqual(widths["parse"], parse, delta=0.002)
        self.assertAlmostEqual(self.widths("#timeline")["fsync on /data/log 1"], 6 / 15, delta=0.002)

    def test_boxes_are_readable_and_fit_a_narrow_window(self):
        for scheme in ("light", "dark"):
            self.show(causes.loop().save(self.folder / "in.ttrace"), scheme=scheme, width=400)
            self.assertLessEqual(self.browser.evaluate("document.documentElement.scrollWidth"), 400)
            for ink, ground in self.each(".box", "[getComputedStyle(e).color, getComputedStyle(e).background]"):
                for colour in re.findall(r"rgb\(.*?\)", ground):
                    low, high = sorted([luminance(ink), luminance(colour)])
                    self.assertGreater((high + 0.05) / (low + 0.05), 4.5, colour)

    def test_hostile_text_is_inert(self):
        path = script.hostile().save(self.folder).rename(self.folder / "<img src=x>.ttrace")
        self.show("--span", "=cmd", path.name)
        self.assertEqual(self.each("script, img", "e.tagName"), ["SCRIPT"])
        self.assertIn(script.HOSTILE_LINE, self.each("#summary code", "e.textContent"))
        self.assertIn(script.HOSTILE_LINE, self.each("#recording td", "e.textContent"))
        self.assertIn(script.HOSTILE_LINE, self.each(".source", "e.title"))
        self.assertIn(script.HOSTILE_LINE[:20], self.browser.evaluate("document.title"))
        self.assertIn(path.name, self.each("footer", "e.textContent")[0])


def luminance(colour):
    """As WCAG defines it, of "rgb(1, 2, 3)"."""
    parts = [int(part) / 255 for part in colour[4:-1].split(",")]
    linear = [part / 12.92 if part <= 0.04045 else ((part + 0.055) / 1.055) ** 2.4 for part in parts]
    return 0.2126 * linear[0] + 0.7152 * linear[1] + 0.0722 * linear[2]
