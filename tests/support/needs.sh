#!/bin/sh
# Usage: needs.sh FOLDER [PACKAGE...]
# Makes sure of what `make test` needs. On Debian or Ubuntu a missing cmocka is unpacked into FOLDER, which takes
# no privilege, and a missing Python or C++ compiler is installed. Elsewhere it names the packages.
# Each PACKAGE is a library that the command can do without, so the tests go on if it cannot be installed.
set -eu
folder=$1
shift
optional=$*
private_apt=$(cd "$(dirname "$0")" && pwd)/private-apt.sh

fail() {
    echo "make test: $*" >&2
    exit 1
}

has_cmocka() {
    [ -d "$folder/lib" ] || echo 'int main(void) { return 0; }' |
        $CC -include stdarg.h -include stddef.h -include stdint.h -include setjmp.h -include cmocka.h \
            -xc - -lcmocka -o /dev/null 2>/dev/null
}

install_packages() {
    echo "make test: installing $*"
    as_root=
    if [ "$(id -u)" != 0 ]; then
        command -v sudo >/dev/null || fail "as root, run: apt-get install $*"
        as_root=sudo
    fi
    $as_root apt-get -qq update || true
    $as_root env DEBIAN_FRONTEND=noninteractive apt-get -qq install --no-install-recommends "$@" >/dev/null ||
        fail "that failed; as root, run: apt-get install $*"
}

install_optional_packages() {
    for package in $optional; do
        dpkg-query -W -f '${Status}' "$package" 2>/dev/null | grep -q 'ok installed' || (install_packages "$package") ||
            echo "make test: going on without $package" >&2
    done
}

unpack_cmocka() {
    case $($CC -dumpmachine) in
    aarch64*) architecture=arm64 ;;
    x86_64*) architecture=amd64 ;;
    *) architecture=$(dpkg --print-architecture) ;;
    esac
    echo "make test: fetching cmocka into $folder"
    rm -rf "$folder"
    mkdir -p "$folder/work"
    (
        cd "$folder/work" && "$private_apt" "$architecture" unpack . libcmocka-dev libcmocka0 &&
            mv usr/include ../include && mv usr/lib/*-linux-* ../lib
    ) || fail "cannot fetch cmocka; install libcmocka-dev"
    rm -rf "$folder/work"
}

set --
python3 -c 'import unittest' 2>/dev/null || set -- "$@" python3
command -v "${CXX%% *}" >/dev/null || set -- "$@" g++
if ! command -v apt-get >/dev/null; then
    has_cmocka || set -- "$@" "cmocka (libcmocka-devel on Fedora, cmocka-dev on Alpine)"
    [ $# = 0 ] || fail "please install: $*"
    exit 0
fi
[ $# = 0 ] || install_packages "$@"
install_optional_packages
has_cmocka || unpack_cmocka
