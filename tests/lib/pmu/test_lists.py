"""`timetrace counters`: the forms that a list can take, and its limits."""
import json

import harness

NO_VARIABLES = {"TIMETRACE_COUNTERS": "", "KPROF_COUNTER_FILE": "", "KPROF_COUNTER_CONF": ""}
ROWS = [["retired", "PERF_TYPE_HARDWARE", "PERF_COUNT_HW_INSTRUCTIONS"],
        ["TLB µ/op", "PERF_TYPE_HW_CACHE", "PERF_COUNT_HW_CACHE_DTLB_WRITE_MISS"],
        ["wide", "PERF_TYPE_RAW", "0x100001EA0"], ["minor", "1", "5"]]
MEANING = [("retired", 0, 1), ("TLB µ/op", 3, 0x10103), ("wide", 4, 0x100001ea0), ("minor", 1, 5)]


def table(separator=",", end="\n", cell="{}"):
    return "".join(separator.join(map(cell.format, row)) + end for row in ROWS)


class Lists(harness.Case):
    def rows(self, *names, env=None):
        result = self.timetrace("counters", "--format", "csv", *names, env={**NO_VARIABLES, **(env or {})})
        self.assertTrue(result.stdout.startswith("label,type,config,status"))
        return harness.csv_rows(result.stdout)

    def meaning(self, *names, **options):
        """A hybrid CPU puts the kind of core in the upper half of a generic event's config."""
        masks = {"0": 2**32 - 1, "3": 2**32 - 1}
        return [(row["label"], int(row["type"]), int(row["config"], 16) & masks.get(row["type"], -1))
                for row in self.rows(*names, **options)]

    def file(self, contents, name="list.csv"):
        path = self.folder / name
        path.parent.mkdir(exist_ok=True)
        path.write_bytes(contents.encode() if isinstance(contents, str) else contents)
        return "@" + name

    def refusal(self, names, **options):
        result = self.timetrace("counters", names, status=2, **options)
        self.assertEqual(result.stdout, "")
        return result.stderr

    def test_perfs_names(self):
        self.assertEqual(self.meaning("cycles, Page-Faults,r412e,{branches,cs}:u,L1-dcache-load-misses"),
                         [("cycles", 0, 0), ("Page-Faults", 1, 2), ("r412e", 4, 0x412e), ("branches:u", 0, 4),
                          ("cs:u", 1, 3), ("L1-dcache-load-misses", 3, 0x10000)])
        levels = [row["encoding"].split(":")[-1] for row in self.rows("faults,faults:k,faults:uk,cs:u")]
        self.assertEqual(levels, ["u", "k", "uk", "ukh"])

    def test_sets_overlap(self):
        self.assertEqual([row["label"] for row in self.rows("ipc branch cycles")],
                         ["cycles", "instructions", "branches", "branch-misses"])

    def test_kprofs_string(self):
        self.assertEqual(self.meaning("a/b,R:0x2E41;c/d,S:2; e , h:PERF_COUNT_HW_CPU_CYCLES;f,C:65536;"),
                         [("a/b", 4, 0x2e41), ("c/d", 1, 2), ("e", 0, 0), ("f", 3, 0x10000)])
        self.assertEqual(self.meaning("top,R:18446744073709551615"), [("top", 4, 2**64 - 1)])
        self.assertIn("up to 64 bits", self.refusal("over,R:18446744073709551616"))

    def test_kprofs_file_however_it_was_saved(self):
        for contents in [table(), table().rstrip(), table(end="\r"), table(" , "),
                         table("\t").encode("utf-16"),
                         table().encode("utf-16-be"), table(end=",,\n\n"), table(cell="“{}”"),
                         "\ufeffsep=;\r\nLabel;Counter type;counter_spec\r\n;;\r\n"
                         + table(";", "\r\n", '"{}"'),
                         "# what to count\n" + table(end="  # why\n")]:
            self.assertEqual(self.meaning(self.file(contents)), MEANING, contents)

    def test_papis_list(self):
        names = self.file('/* one\n "PAPI_L1_DCA", */ "PAPI_TOT_INS",\n'
                          '//"PAPI_TOT_CYC",\n"PAPI_BR_MSP", // "x\n')
        self.assertEqual(self.meaning(names), [("PAPI_TOT_INS", 0, 1), ("PAPI_BR_MSP", 0, 5)])

    def test_what_papi_alone_can_count_is_reported_and_the_rest_counts(self):
        result = self.timetrace("counters", "--format", "json", "PAPI_BTAC_M,0x40000021,task-clock")
        self.assertEqual([(row["config"], row["status"]) for row in json.loads(result.stdout)],
                         [(None, "unavailable"), (None, "unavailable"), ("0x1", "ok")])
        self.assertIn('cannot count "0x40000021": unavailable, as a PAPI code', result.stderr)

    def test_a_counter_that_cannot_count_has_a_cause_and_a_remedy(self):
        row = self.rows("nonsense,S:999")[0]
        self.assertEqual(row["config"], "0x3e7")
        self.assertNotEqual(row["status"], "ok")
        self.assertRegex(row["problem"], r"\w; \S")

    def test_the_argument_then_each_variable(self):
        self.file("file,S:1", "a, b.csv")
        env = {"TIMETRACE_COUNTERS": "ours,S:1", "KPROF_COUNTER_FILE": "a, b.csv",
               "KPROF_COUNTER_CONF": "conf,S:1"}
        self.assertEqual(self.rows("cs", env=env)[0]["label"], "cs")
        for variable, label in zip(list(env), ["ours", "file", "conf"]):
            self.assertEqual([row["label"] for row in self.rows(env=env)], [label])
            del env[variable]
        self.assertEqual({row["status"] for row in self.rows("")}, {"ok"})
        self.assertGreater(len(self.rows()), 15)
        self.assertIn("KPROF_COUNTER_CONF: unknown type",
                      self.refusal("", env={**NO_VARIABLES, "KPROF_COUNTER_CONF": "a,X:1"}))

    def test_a_mistake_gets_the_file_the_line_and_the_nearest_name(self):
        self.file("/*\n*/ cs\r\n\r\nx,PERF_TYPE_HARDWARE,PERF_COUNT_HW_INSTRUCTION\r\n", "more/inner.csv")
        self.assertEqual(self.refusal("faults," + self.file("cycles\n@inner.csv", "more/outer.csv")),
                         'timetrace: more/inner.csv:4: unknown event "PERF_COUNT_HW_INSTRUCTION" '
                         "(did you mean PERF_COUNT_HW_INSTRUCTIONS?)\n")

    def test_mistakes_are_explained(self):
        for contents, message in [
                ("cyles", "did you mean cycles?"), ("PAPI_TOT_CYCL", "did you mean PAPI_TOT_CYC?"),
                ("a,PERF_TYPE_HARDWRE,1", "did you mean PERF_TYPE_HARDWARE?"),
                ("a,PERF_TYPE_RAW", "no value"), ("PERF_TYPE_RAW,1,a", "just LABEL,TYPE,VALUE"),
                ("a,PERF_TYPE_RAW,1,remark", "just LABEL,TYPE,VALUE"),
                ("a,PERF_TYPE_SOFTWARE,PERF_COUNT_HW_CPU_CYCLES", "is PERF_TYPE_HARDWARE, not"),
                ("a,PERF_TYPE_RAW,412E", "in hex after 0x"), ("0x412e", "written r412e"),
                ("cs:z", "modifier"), ('cs\n"faults', ":2: a quote"), ("list.csv", "@list.csv"),
                ("a,S:1\na,S:2", ':2: two different counters have the label "a"'),
                ("cs\n/* x", ":2: a /* comment"), ("// nothing", "names no counters"),
                (b"PK\3\4\0\0\0", "not text"), ("@missing", 'cannot read the counter list "missing"'),
                ("\x1b[2J", "\\x1b[2J")]:
            self.assertIn(message, self.refusal(self.file(contents)))

    def test_limits(self):
        def chain(length):
            for i in range(length):
                self.file(f"@{i + 1}" if i + 1 < length else "cs", str(i))
            return "@0"

        for limit, make in [(32, lambda n: ";".join(f"c{i},S:2" for i in range(n))),
                            (127, lambda n: "x" * n + ",S:2"), (1024, lambda n: "cs," * n), (4, chain),
                            (65536, lambda n: "cs".ljust(n)), (65536, lambda n: self.file("cs".ljust(n)))]:
            self.assertEqual({row["status"] for row in self.rows(make(limit))}, {"ok"})
            self.assertIn(f"at most {limit} ", self.refusal(make(limit + 1)))
        self.assertIn("at most 65536 bytes", self.refusal("@/dev/zero"))
