#!/bin/bash
# site_size.sh COMPILER FLAG...: prints the bytes of code at a site with one int.
set -euo pipefail
here=$(dirname "$0")
object=$(mktemp)
trap 'rm -f "$object"' EXIT

code_bytes() {
    "$@" -I"$here/../../include" -c "$here/site_size.c" -o "$object"
    size -A "$object" | awk '/^\.text/ { bytes += $2 } END { print bytes }'
}

one=$(code_bytes "$@" -DSITES=ONE)
eleven=$(code_bytes "$@" -DSITES=ELEVEN)
echo $(((eleven - one + 9) / 10))
