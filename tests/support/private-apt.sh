#!/bin/sh
# Usage: private-apt.sh ARCHITECTURE unpack FOLDER PACKAGE...
#        private-apt.sh ARCHITECTURE depends PACKAGE
# Unpacks Debian packages into FOLDER, or lists what one depends on. It keeps package lists of its own in ./apt, so it
# needs no root and works for any architecture.
set -eu
architecture=$1 action=$2 state=$PWD/apt
shift 2

run() {
    tool=$1
    shift
    # Where Debian's own sources have a file to themselves, other vendors' need not be asked.
    sources=/etc/apt/sources.list.d/debian.sources
    [ ! -f $sources ] || set -- -o Dir::Etc::SourceList=$sources -o Dir::Etc::SourceParts=- "$@"
    "$tool" -o "APT::Architecture=$architecture" -o "APT::Architectures=$architecture" -o Acquire::Languages=none \
        -o "Dir::State::Lists=$state/lists" -o "Dir::State::status=$state/status" -o "Dir::Cache=$state/cache" \
        -o "APT::Sandbox::User=$(id -un)" "$@"
}

if [ ! -d "$state" ]; then
    mkdir -p "$state/lists/partial" "$state/cache"
    touch "$state/status"
    # A source that fails may not be one that we need.
    run apt-get -qq update 2>"$state/update.log" || cat "$state/update.log" >&2
fi

case $action in
depends) run apt-cache depends "$1" ;;
unpack)
    into=$1
    shift
    run apt-get -qq download "$@"
    for package in ./*.deb; do
        dpkg-deb --extract "$package" "$into"
        rm "$package"
    done
    ;;
*) echo "private-apt.sh: there is no action called $action" >&2 && exit 2 ;;
esac
