"""Slow requests and intervals keep the events of every thread."""
from tests.lib.runtime import flight


class Meanwhile(flight.Case):
    def printed(self):
        return self.timetrace("print", "kept.ttrace").stdout

    def test_a_span_is_kept_from_its_begin_although_that_came_blocks_earlier(self):
        for victim, name in enumerate(["keepIfSlow", "request", "beginRequest"]):
            with self.subTest(victim=name):
                self.scenario("meanwhile", "early_begin", victim)
                self.assertRegex(self.printed(), r"end rebuild index \(")

    def test_a_long_span_is_kept_although_its_ring_laps_before_the_victim_wakes(self):
        self.scenario("meanwhile", "late_victim")
        self.assertRegex(self.printed(), r"end rebuild index \(")

    def test_a_request_that_ends_on_another_thread_is_kept_on_both(self):
        self.scenario("meanwhile", "crossing")
        self.assertIn("crossing 1", self.printed())

    def test_keep_0_holds_nothing(self):
        self.assertIn("kept is 0, not 1", self.scenario("meanwhile", "crossing", keep=0, status=1).stderr)

    def test_held_blocks_are_bounded_by_the_ring_and_by_the_pool_and_the_loss_is_noted(self):
        self.scenario("meanwhile", "bounded", 16)
        self.scenario("meanwhile", "bounded", 0)

    def test_a_request_longer_than_its_ring_is_noted(self):
        self.scenario("meanwhile", "too_long")

    def test_too_many_open_requests_are_noted(self):
        self.assertNotIn("open at once", self.scenario("meanwhile", "open_at_once", 10000).stdout)
        self.assertIn("open at once", self.scenario("meanwhile", "open_at_once", 40000).stdout)
