"""How often `slow` is right about a cause that is planted among noise. FIRST_SEED and SEEDS choose the traces."""
import collections
import os
import random
import sys

import harness
from tests.tool.analyze.server import HELPER, LOGGER, MS, US, Server, lock, rebuild

FIRST_SEED, SEEDS = int(os.environ.get("FIRST_SEED", 0)), int(os.environ.get("SEEDS", 2))
SAMPLE_STALL = 16 * US


def behind_lock(server, length):
    rebuild(server, length, HELPER)
    lock(server, length)


def behind_chain(server, length):
    server.wait(length, "fsync", "sync_log", "/db/log", thread=LOGGER)
    server.wait(length, "pthread_mutex_lock", "append", "log_mutex", LOGGER, thread=HELPER)
    lock(server, length)


# What strikes a request, and what the paragraph must then hold.
SHAPES = [(rebuild, "rebuild"),
          (lambda server, length: server.wait(length, "nanosleep", "retry"), "nanosleep at retry"),
          (lambda server, length: server.wait(length, "read", "fetch", "socket"), "socket at fetch"),
          (behind_lock, "db_mutex at Get (db.cc:1121), held by thread helper"),
          (behind_chain, "held by thread logger, which was in fsync"),
          (lambda server, length: server.block(length, is_preempted=True), "short of CPUs"),
          (None, None)]


def make(chance, cause):
    server = Server()
    usual, rate = round(10 * US * 100 ** chance.random()), 0.003 * 10 ** chance.random()
    length, stalls_a_second = max(usual * 2 * 50 ** chance.random(), 60 * US), 20 * 50 ** chance.random()
    layers = server.process.threads[1]
    for _ in range(chance.randrange(600, 2000)):
        start = server.now
        for part, frames in (0.6, ["serve", "decoy", "hash"]), (0.2, ["serve", "parse"]), (0.2, []):
            count = len(layers)
            server.compute(round(usual * part * chance.uniform(0.8, 1.2)), *frames)
            server.now += SAMPLE_STALL * (len(layers) - count)
        if chance.random() < stalls_a_second * usual / 10**9:
            server.now += round(chance.expovariate(1 / (30 * US)))
        if cause and chance.random() < rate:
            cause(server, round(length * chance.uniform(0.5, 1.5)))
        server.process.turn(start - 1, server.now - start + 2)
        server.now += MS
    return server


class Planted(harness.Case):
    def test_it_names_the_cause_or_none(self):
        outcomes = collections.Counter()
        for seed in range(FIRST_SEED, FIRST_SEED + SEEDS):
            for place, (cause, words) in enumerate(SHAPES):
                make(random.Random(seed * len(SHAPES) + place), cause).process.save(self.folder / "trace.ttrace")
                paragraph = self.timetrace("slow", "trace.ttrace").stdout.splitlines()[0]
                outcome = ("cannot tell" if "no cause is named" in paragraph else
                           "right" if cause and words in paragraph and "decoy" not in paragraph else "wrong")
                outcomes[words, outcome] += 1
                with self.subTest(seed=seed, cause=words):
                    self.assertNotEqual(outcome, "wrong", paragraph)
        if "SEEDS" in os.environ:
            print(*sorted(outcomes.items(), key=str), sep="\n", file=sys.stderr)
        self.assertGreater(sum(outcomes[words, "right"] for _, words in SHAPES), 3 * SEEDS)
