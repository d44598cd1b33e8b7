#!/bin/sh
# Usage: commands.sh VERSION [EMULATOR...] COMMAND
# Prints timetrace.1, with a subsection from each command's --help.
set -eu
version=$1
shift
sed -e "s/@VERSION@/$version/" -e '/^@COMMANDS@$/,$d' packaging/man/timetrace.1.in
if help=$("$@" --help 2>/dev/null); then
    for name in $(printf '%s\n' "$help" | sed -n '/^Commands:/,/^$/s/^  \([a-z]*\) .*/\1/p'); do
        "$@" "$name" --help | awk -f packaging/man/roff.awk -f packaging/man/help.awk
    done
else
    echo 'timetrace.1 will not list the commands: this build cannot run here; set EMULATOR' >&2
fi
sed '1,/^@COMMANDS@$/d' packaging/man/timetrace.1.in
