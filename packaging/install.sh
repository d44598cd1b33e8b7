#!/bin/sh
# `make install` and `make uninstall`. Both walk one list, so uninstalling removes only what was installed.
set -eu
umask 022
unset CDPATH
action=$1
: "${BUILD:?}" "${VERSION:?}" "${LIBDIR:?}" "${DESTDIR=}" "${SCRIPTDIR=}" "${LDCONFIG=}"
major=${VERSION%%.*}

fail() {
    printf 'make %s: %s\n' "$action" "$1" >&2
    exit 1
}

# With no ~, . or .. in it, and no final slash.
absolute() {
    case $1 in
    /*) rest=$1/ ;;
    \~ | \~/*) rest=$HOME${1#\~}/ ;;
    *) rest=$(pwd -P)/$1/ ;;
    esac
    path=
    while [ -n "$rest" ]; do
        case ${rest%%/*} in
        '' | .) ;;
        ..) path=${path%/*} ;;
        *) path=$path/${rest%%/*} ;;
        esac
        rest=${rest#*/}
    done
    printf '%s' "$path"
}

[ -n "${PREFIX-}" ] || fail 'PREFIX is empty; for the root folder, say PREFIX=/'
prefix=$(absolute "$PREFIX")
root=${DESTDIR:+$(absolute "$DESTDIR")}$prefix
if [ "$(cd "$root/" 2>/dev/null && pwd -P)" = "$(pwd -P)" ]; then
    fail 'PREFIX is this source folder; choose another'
fi

# The folder in variable $1, whose value is $2, relative to the prefix.
inside() {
    case $2 in
    /*) path=$(absolute "$2") ;;
    *) path=$(absolute "$prefix/$2") ;;
    esac
    [ "${path#"$prefix"/}" != "$path" ] || fail "$1 ($2) must be inside PREFIX ($prefix)"
    printf '%s' "${path#"$prefix"/}"
}

# The way from a folder inside the prefix back up to it.
way_up() {
    printf '%s\n' "$1" | sed 's|[^/][^/]*|..|g'
}

lib=$(inside LIBDIR "$LIBDIR")
scripts=${SCRIPTDIR:+$(inside SCRIPTDIR "$SCRIPTDIR")}

# Clears the place $1, so that nothing is written through a link or into a running program. Succeeds if it is
# to be filled.
clear_place() {
    rm -f "$root/$1" || exit
    [ "$action" = install ] || return 1
    [ -d "$root/${1%/*}" ] || mkdir -p "$root/${1%/*}" || fail 'use sudo, or a PREFIX of your own'
}

copy() { # MODE FOLDER FILE...
    mode=$1 folder=$2
    shift 2
    for file; do
        if clear_place "$folder/${file##*/}"; then
            install -m "$mode" "$file" "$root/$folder"
        fi
    done
}

link() { # TARGET PLACE
    if clear_place "$2"; then
        ln -s "$1" "$root/$2"
    fi
}

# The Makefile says why an archive can be a linker script.
archive() { # NAME
    if [ -f "$BUILD/$1-objects.a" ]; then
        copy 644 "$lib" "$BUILD/$1-objects.a"
        if clear_place "$lib/$1.a"; then
            sh packaging/archive-script.sh "$prefix/$lib" "$1" >"$root/$lib/$1.a"
        fi
    else
        rm -f "$root/$lib/$1-objects.a"
        copy 644 "$lib" "$BUILD/$1.a"
    fi
}

# As pkg-config reads a path, and then as sed reads a replacement.
escaped() {
    printf '%s\n' "$1" | sed -e 's/[\\ "#'\'']/\\&/g' -e 's/[\\&|]/\\&/g'
}

fill() { # TEMPLATE PLACE
    if clear_place "$2"; then
        sed -e "s|@VERSION@|$VERSION|g" -e "s|@MAJOR@|$major|g" -e "s|@WAY_UP@|$(way_up "${2%/*}")|g" \
            -e "s|@LIBDIR@|$(escaped "$lib")|g" -e "s|@PREFIX@|$(escaped "$prefix")|g" "$1" >"$root/$2"
    fi
}

copy 755 bin "$BUILD/timetrace"
copy 644 include include/timetrace.h
copy 644 include/timetrace include/timetrace/*.h
copy 644 include/timetrace/detail include/timetrace/detail/*.h
copy 644 include/PerfUtils cwrapper/include/PerfUtils/*.h
archive libtimetrace
archive libPerfUtils
copy 644 "$lib" "$BUILD/libtimetrace-functions.a"
copy 755 "$lib" "$BUILD/libtimetrace.so.$VERSION"
link "libtimetrace.so.$VERSION" "$lib/libtimetrace.so.$major"
link "libtimetrace.so.$major" "$lib/libtimetrace.so"
# The command finds it from its own folder, whatever LIBDIR is. A build for musl has none.
if [ -f "$BUILD/libtimetrace-waits.so" ] || [ "$action" = uninstall ]; then
    copy 755 libexec/timetrace "$BUILD/libtimetrace-waits.so"
fi

fill packaging/cmake/timetrace.pc.in "$lib/pkgconfig/timetrace.pc"
fill packaging/cmake/timetraceConfig.cmake.in "$lib/cmake/timetrace/timetraceConfig.cmake"
fill packaging/cmake/version.cmake.in "$lib/cmake/timetrace/timetraceConfigVersion.cmake"
copy 644 "$lib/cmake/timetrace" packaging/cmake/timetraceFunctions.cmake
fill packaging/cmake/PerfUtilsTargets.cmake.in "$lib/cmake/PerfUtils/PerfUtilsTargets.cmake"
copy 644 "$lib/cmake/PerfUtils" packaging/cmake/PerfUtilsConfig*.cmake

# These two look for the command beside them; the others import modules that do not belong in bin.
copy 755 bin scripts/tt*.py
copy 644 share/timetrace/scripts scripts/isolation_*.py
for script in scripts/*.py scripts/*.sh; do
    name=${script##*/}
    case $name in
    isolation_*) continue ;;
    tt*) ;;
    *)
        copy 755 share/timetrace/scripts "$script"
        link "../share/timetrace/$script" "bin/$name"
        ;;
    esac
    if [ "${scripts:-bin}" != bin ]; then
        link "$(way_up "$scripts")/bin/$name" "$scripts/$name"
    fi
done

copy 644 share/man/man1 "$BUILD/man/timetrace.1"
copy 644 share/man/man3 "$BUILD/man/timetrace.3"
for header in include/timetrace/*.h; do
    copy 644 share/man/man3 "$BUILD/man/timetrace-$(basename "$header" .h).3"
done
fill packaging/completion/timetrace.bash share/bash-completion/completions/timetrace
copy 644 share/doc/timetrace LICENSE docs/*.md docs/*.png

if [ "$action" = uninstall ]; then
    # Only folders with our names, and only if they are empty.
    for folder in include/timetrace/detail include/timetrace include/PerfUtils "$lib/cmake/timetrace" \
        "$lib/cmake/PerfUtils" libexec/timetrace share/timetrace/scripts share/timetrace share/doc/timetrace; do
        rmdir "$root/$folder" 2>/dev/null || true
    done
fi

# Whether the dynamic loader looks in the library's folder, which is all that ldconfig could help with.
is_searched() {
    config=${LD_SO_CONF:-/etc/ld.so.conf}
    { printf '%s\n' /lib /lib64 /usr/lib /usr/lib64 && cat "$config" "$config".d/*.conf; } 2>/dev/null |
        grep -qxF -e "$prefix/$lib" -e "$prefix/$lib/"
}

[ "$action" = uninstall ] || printf 'Installed timetrace %s in %s\n' "$VERSION" "${root:-/}"
[ -z "$DESTDIR" ] || exit 0
if is_searched; then
    if [ -n "$LDCONFIG" ] && { [ "$(id -u)" != 0 ] || ! PATH=$PATH:/sbin:/usr/sbin $LDCONFIG; }; then
        echo 'Run ldconfig as root, so that the dynamic loader sees the change.'
    fi
elif [ "$action" = install ]; then
    printf '%s\n' 'The dynamic loader does not look there, so build your programs with:' \
        "  cc x.c -I'$prefix/include' -L'$prefix/$lib' -Wl,-rpath,'$prefix/$lib' -ltimetrace"
fi
