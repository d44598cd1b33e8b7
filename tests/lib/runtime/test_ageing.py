"""TIMETRACE_KEEP_WINDOW."""
from tests.lib.runtime import flight

KINDS = list(enumerate(["requests", "keepIfSlow"]))


class Ageing(flight.Case):
    def test_exactly_the_slowest_ever_of_this_window_and_of_the_last_are_kept(self):
        for number, kind in KINDS:
            with self.subTest(kind):
                self.scenario("ageing", "windows", number)

    def test_a_warm_up_that_holds_every_block_gives_way_to_an_incident(self):
        self.scenario("ageing", "crowded")

    def test_an_incident_is_kept_although_the_warm_up_was_slower(self):
        for number, kind in KINDS:
            with self.subTest(kind):
                self.scenario("ageing", "incident", number)
                text = self.timetrace("print", "aged.ttrace").stdout
                self.assertEqual((text.count(": warm-up"), text.count(": incident")), (8, 1))
                self.assertLess(text.count(": usual"), 4000)

    def test_a_bad_window_is_named(self):
        for window in ["60", "-1s", "1us", "2y", "400d"]:
            result = self.scenario("ageing", "none", keep_window=window, status=2)
            self.assertIn("it must be a time from 1ms to 365d", result.stderr)
