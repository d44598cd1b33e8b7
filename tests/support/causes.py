"""A made-up server with samples, waits and turns, whose names are awkward in every format."""
import made_up

MS = 10**6
ODD = "operator<<<T>(a;b, \"</svg>&amp;\")"


def loop():
    """Of 600 turns, every hundredth waits 8 ms for a lock, whose holder runs and then waits for a disk."""
    process = made_up.Process()
    for number in range(600):
        time, is_slow = number * 20 * MS, number % 100 == 50
        process.turn(time, (10 + number // 100) * MS if is_slow else MS + number % 7)
        process.sample(time + MS // 2, ["main", "serve@s.c:7", "parse"])
        if is_slow:
            process.wait(time + MS, 8 * MS, "lock", "pthread_mutex_lock", ["main", "serve@s.c:9", ODD], "db;mutex", 2)
            process.sample(time + 9 * MS + MS // 2, ["main", "serve@s.c:9", ODD])
            process.sample(time + 2 * MS, ["compact", "libc.so.6!memcpy"], thread=2)
            process.wait(time + 3 * MS, 6 * MS, "io", "fsync", ["compact@c.c:3"], "/data/log 1", thread=2)
            process.sample(time + 2 * MS, ["bystander"], thread=3)
        process.wait(time + 16 * MS, 4 * MS, "poll", "epoll_wait", ["main"], flags=["idle"])
    return process
