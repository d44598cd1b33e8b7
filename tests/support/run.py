"""Runs cmocka programs and unittest modules side by side, and adds up their results."""
import argparse
import concurrent.futures
import os
import re
import shlex
import signal
import subprocess
import sys
import time

TIME_LIMIT = 900


def count(pattern, text):
    return len(set(re.findall(pattern, text, re.MULTILINE)))


def tally(path, output):
    """Returns how many tests passed, failed and were skipped."""
    if not path.endswith(".py"):
        return [count(rf"^\[ +{word} +\] ([a-z]\w+)", output) for word in ("OK", "FAILED", "SKIPPED")]
    ran = re.search(r"^Ran (\d+) test", output, re.MULTILINE)
    skipped = re.search(r"skipped=(\d+)\)?$", output, re.MULTILINE)
    skipped = int(skipped[1]) if skipped else 0
    failed = count(r"^(?:FAIL|ERROR): (\S+ \S+)", output)
    return [max(0, int(ran[1]) - failed - skipped) if ran else 0, failed, skipped]


def run(path):
    if path.endswith(".py"):
        command = [sys.executable, "-B", "-m", "unittest", "-v", path]
    else:
        command = shlex.split(os.environ.get("EMULATOR", "")) + [path]
    environment = {k: v for k, v in os.environ.items() if not k.startswith(("TIMETRACE_", "KPROF_", "MAKE"))}
    environment["PYTHONPATH"] = os.path.dirname(os.path.abspath(__file__))
    start = time.monotonic()
    with subprocess.Popen(command, stdin=subprocess.DEVNULL, stdout=subprocess.PIPE, stderr=subprocess.STDOUT,
                          env=environment, start_new_session=True) as process:
        try:
            output = process.communicate(timeout=TIME_LIMIT)[0]
        except subprocess.TimeoutExpired:
            os.killpg(process.pid, signal.SIGKILL)
            output = process.communicate()[0] + b"\nstopped at the time limit\n"
    output = output.decode(errors="replace")
    results = tally(path, output)
    has_finished = re.search(r"^(Ran \d+ test|\[=+\] .*\d+ test\(s\) run)", output, re.MULTILINE)
    if (process.returncode or not has_finished or not any(results)) and not results[1]:
        results[1] = 1
    return results, output, time.monotonic() - start


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--jobs", type=int, default=1)
    parser.add_argument("--repeat", type=int, default=1)
    parser.add_argument("tests", nargs="+")
    options = parser.parse_args()
    # A background job inherits these as ignored, and would pass that on to the programs under test.
    for number in signal.SIGINT, signal.SIGQUIT, signal.SIGHUP:
        if signal.getsignal(number) == signal.SIG_IGN:
            signal.signal(number, lambda *_: None)
    paths = options.tests * max(1, options.repeat)
    totals = [0, 0, 0]
    with concurrent.futures.ThreadPoolExecutor(options.jobs) as pool:
        for path, (results, output, seconds) in zip(paths, pool.map(run, paths)):
            totals = [a + b for a, b in zip(totals, results)]
            print(f"{'FAIL' if results[1] else 'ok':4} {path} ({results[0]} in {seconds:.1f} s)", flush=True)
            if results[1]:
                print(re.sub(r"(?m)^(.* \.\.\. ok|\[ +(RUN|OK) +\].*)\n", "", output))
            else:
                for line in dict.fromkeys(re.findall(r"^.*\bskipped[ :].*$", output, re.MULTILINE)):
                    print("    ", re.sub(r" \(tests\.\S+\) \.\.\.", "", line))
    print("{} passed, {} failed, {} skipped".format(*totals))
    return 1 if totals[1] else 0


if __name__ == "__main__":
    sys.exit(main())
