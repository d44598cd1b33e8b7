#!/bin/bash
# Compiles the headers with compilers too large for `make test`: $NVCC, and $NEW_CXX, which is g++ 15 or later.
set -euo pipefail
include=$(cd "$(dirname "$0")/../../include" && pwd)
folder=$(mktemp -d)
trap 'rm -rf "$folder"' EXIT
cd "$folder"
calls='TimeTrace_scope("step %d", id); TimeTrace_request(id, "request"); TimeTrace_record("%s", "text");
    TimeTrace_value("id", id); TimeTrace_keepIfSlow(TimeTraceClock_now());'

if command -v "${NVCC:=nvcc}" >/dev/null; then
    echo "#include <timetrace.h>
        template <class T> void launch(T id) { $calls }
        int main() { launch(1); }" >host.cu
    "$NVCC" -Werror all-warnings -I"$include" -c host.cu
    echo "ok   a host template, with $NVCC"
else
    echo "skip nvcc: set NVCC"
fi

if [[ -n ${NEW_CXX-} ]]; then
    printf 'module;\n#include <timetrace.h>\nexport module work;\nexport inline void step(int id) { %s }\n' "$calls" >work.cc
    printf 'import work;\nint main() { step(1); }\n' >user.cc
    "$NEW_CXX" -std=c++20 -fmodules -Wall -Wextra -Werror -I"$include" -c work.cc user.cc
    echo "ok   a module, with $NEW_CXX"
else
    echo "skip modules: set NEW_CXX to g++ 15 or later"
fi
