"""Samples, waits and turns in CSV, and folded stacks."""
import causes
import harness
import made_up

MS = causes.MS
ODD_FRAME = causes.ODD.replace(";", "\\x3b")


class Export(harness.Case):
    def export(self, kind, process, *options):
        path = process.save(self.folder / "in.ttrace")
        return self.timetrace("export", "-o", "-", "--format", kind, *options, path)

    def folded(self, process):
        lines = self.export("folded", process).stdout.splitlines()
        return {stack.removeprefix("made-up;"): int(time) for stack, time in (line.rsplit(" ", 1) for line in lines)}

    def test_csv_has_samples_waits_and_turns(self):
        process = causes.loop()
        rows = harness.csv_rows(self.export("csv", process, "--since", "1s", "--until", "1019ms").stdout)
        columns = "kind", "duration_ns", "function", "stack", "wait", "object", "other_tid", "unfinished", "request"
        self.assertEqual([tuple(row[key] for key in columns) for row in rows if row["tid"] == str(process.pid + 1)], [
            ("begin_turn", "", "", "", "", "", "", "", ""),
            ("sample", "1000000.0", "parse", "main;serve;parse", "", "", "", "", ""),
            ("wait", "8000000.0", causes.ODD, f"main;serve;{ODD_FRAME}", "lock", "db;mutex", str(process.pid + 2), "0",
             ""),
            ("sample", "1000000.0", causes.ODD, f"main;serve;{ODD_FRAME}", "", "", "", "", ""),
            ("end_turn", "10000000.0", "", "", "", "", "", "", ""),
            ("wait", "4000000.0", "main", "main", "idle", "", "", "0", "")])
        self.assertEqual(rows[2]["format"], "pthread_mutex_lock")

    def test_samples_and_waits_fold_and_idling_does_not(self):
        self.assertEqual(self.folded(causes.loop()), {
            "main;serve;parse": 600 * MS, f"main;serve;{ODD_FRAME}": 6 * MS,
            f"main;serve;{ODD_FRAME};[wait] pthread_mutex_lock (db\\x3bmutex)": 48 * MS,
            "compact;memcpy": 6 * MS, "compact;[wait] fsync (/data/log 1)": 36 * MS, "bystander": 6 * MS})

    def test_without_samples_spans_fold_by_their_own_time(self):
        process = made_up.Process().add(0, "span", "main").add(10, "span", "a;b").add(30, "span", "# step 2")
        process.wait(40, 25, "sleep", "usleep", ["main", "a;b", "nap"])
        process.add(100, "close").add(105, "close").add(200, "close").add(900, "point", "outside")
        self.assertEqual(self.folded(process), {
            "main": 105, "main;a\\x3bb": 25, "main;a\\x3bb;\\x23 step\\x202": 45,
            "main;a\\x3bb;\\x23 step\\x202;nap;[wait] usleep": 25})

    def test_spans_follow_their_request_to_another_thread(self):
        process = made_up.Process().add(0, "span", "loop").add(1, "begin", "get", 7).add(3, "span", "outer")
        process.add(7, "leave").add(50, "close")
        process.add(100, "enter", id=7, thread=2).add(108, "close", thread=2).add(124, "end", id=7, thread=2)
        process.add(200, "point", "later", thread=2)
        self.assertEqual(self.folded(process), {"loop": 44, "get": 18, "get;outer": 12})

    def test_a_traced_function_is_not_repeated_by_its_samples(self):
        process = made_up.Process().add(0, "span", "main").add(10, "span", "f").add(20, "span", "by hand")
        process.sample(30, ["libc.so.6!start", "main", "f", "g"], 5).add(40, "close").sample(50, ["main", "f"], 7)
        self.assertEqual(self.folded(process), {"main;f;by hand;g": 5, "main;f": 7})

    def test_it_says_when_there_is_nothing_to_fold(self):
        result = self.export("folded", made_up.Process().add(0, "point", "a").add(5, "point", "b"))
        self.assertEqual(result.stdout, "")
        self.assertIn("no stacks to fold", result.stderr)
