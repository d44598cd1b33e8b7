#!/bin/sh
# Usage: make_samples.sh VERSION    from the top of a built tree, once for each new version of the format.
# Records a file of each kind into samples/, with the CSV that every later release must give for it.
set -eu
samples=$PWD/tests/api/samples/v$1 work=/tmp/timetrace-samples
PATH=$PWD/build:$PATH
mkdir "$work"
trap 'rm -r "$work"' EXIT
compile="cc -O2 -g -pthread -Iinclude -fdebug-prefix-map=$PWD=. tests/api/programs/every_cause.c"
$compile build/libtimetrace.a -o "$work/plain"
# shellcheck disable=SC2046 # the flags are several words
$compile $(timetrace flags --link) -o "$work/every_cause"

timetrace run --all --ring 16K -o "$samples-saved.ttrace" -- "$work/every_cause"
timetrace run --all --stream --max-size 128K -o "$samples-bounded.ttrace" -- "$work/every_cause"
timetrace export -o "$samples-exported.ttrace" "$samples-saved.ttrace"
TIMETRACE_MEMORY=1M TIMETRACE_RING=8K TIMETRACE_LIVE=$work/live.ttrace "$work/plain"
blocks=$(od -An -tu4 -j16 -N4 "$work/live.ttrace")
head -c $((blocks * 4096)) "$work/live.ttrace" >"$samples-live.ttrace"
for kind in saved bounded exported live; do
    timetrace export -o "$samples-$kind.csv" "$samples-$kind.ttrace"
done
