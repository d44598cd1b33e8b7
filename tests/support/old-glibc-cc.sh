#!/bin/sh
# A compiler for the C library and kernel headers in $SYSROOT, whose programs run here with that library.
# --sysroot alone is not enough: Debian's gcc would still find the host's libraries first.
libraries=$SYSROOT/usr/lib64
exec gcc --sysroot="$SYSROOT" -B"$libraries" -L"$libraries" -Wl,--dynamic-linker="$(echo "$SYSROOT"/lib64/ld-linux*)" \
    -Wl,--disable-new-dtags,-rpath,"$SYSROOT/lib64" "$@"
