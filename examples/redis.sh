#!/bin/sh
# Traces a stock redis-server while it answers many small commands and a rare `KEYS *`, and asks why it was slow.
#
# Usage: redis.sh TRACE [OPTION of timetrace run]...    PORT chooses the port, on loopback.
set -eu
trace=$1 port=${PORT:-7379} log=$1.log
shift

: >"$log"
timetrace run --all "$@" -o "$trace" -- redis-server --bind 127.0.0.1 --port "$port" --save '' >"$log" &
run=$!
trap 'kill "$run" 2>/dev/null' EXIT
# If the port is taken, this server ends, and no command may reach the other.
until grep -q 'Ready to accept connections' "$log"; do
    kill -0 "$run" 2>/dev/null || { cat "$log" >&2; exit 1; }
    sleep 0.1
done

redis-benchmark -p "$port" -c 1 -P 20 -n 150000 -r 1000000000 -t set >/dev/null
for _ in $(seq 20); do
    redis-benchmark -p "$port" -c 1 -n 1000 -r 1000000000 -t get >/dev/null
    redis-cli -p "$port" keys '*' >/dev/null
done
redis-cli -p "$port" shutdown
wait "$run"
trap - EXIT
rm "$log"

timetrace slow "$trace"
