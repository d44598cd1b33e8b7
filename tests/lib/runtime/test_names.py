"""Threads' names."""
import re

from tests.lib.runtime import flight


class Names(flight.Case):
    def test_a_name_given_after_the_first_event_shows(self):
        for setting in "output", "live":
            with self.subTest(setting=setting):
                self.scenario("renamed", **{setting: f"{setting}.ttrace"})
                text = self.timetrace("print", f"{setting}.ttrace").stdout
                self.assertEqual(sorted(re.findall(r"\[(.*)\] should be (.*)", text)),
                                 [(name, name) for name in ("chosen", "exited", "fifteen-letters", "later")])
                self.assertNotRegex(text, "# (gap|lost)")
