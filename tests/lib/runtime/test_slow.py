"""TimeTrace_keepIfSlow()."""
from tests.lib.runtime import flight


class KeepIfSlow(flight.Case):
    def test_exactly_the_slowest_requests_outlast_1000_wraps(self):
        self.scenario("slow", "planted", 100 if flight.SLOW else 1000)
        self.assertIn("slow intervals were kept", self.audit("slow.ttrace").notes)

    def test_memory_is_bounded_when_every_request_is_the_slowest_yet(self):
        self.scenario("slow", "ever_slower", flight.size(100, 30))

    def test_a_request_whose_start_was_overwritten_gets_a_note(self):
        self.scenario("slow", "nearly_too_long")

    def test_a_thread_goes_on_recording_when_kept_intervals_fill_the_pool(self):
        self.scenario("slow", "no_room", 50)

    def test_exited_threads_give_back_their_kept_blocks(self):
        self.scenario("slow", "threads", 30)

    def test_a_reset_forgets_the_slow_intervals(self):
        self.scenario("slow", "reset")
