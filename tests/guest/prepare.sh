#!/bin/bash
# Usage: prepare.sh GUEST FOLDER COMPILER
# Checks for the tools that the guest needs, and once makes FOLDER/kernel and FOLDER/base.cpio from Debian's
# packages. It installs nothing and needs no root.
set -euo pipefail
guest=$1 folder=$2 compiler=$3
private_apt=$(realpath "$(dirname "$0")/../support/private-apt.sh")

fail() {
    echo "make test-guest: $*" >&2
    exit 1
}

need() {
    command -v "$1" >/dev/null || fail "$1 is missing; install $2"
}

case $guest in
arm64)
    architecture=arm64
    need qemu-system-aarch64 qemu-system-arm
    need "$compiler" "gcc-aarch64-linux-gnu and libc6-dev-arm64-cross"
    ;;
x86)
    architecture=amd64
    need qemu-system-x86_64 qemu-system-x86
    need "$compiler" "gcc-x86-64-linux-gnu and libc6-dev-amd64-cross"
    ;;
*) fail "there is no guest called $guest" ;;
esac
need cpio cpio
[[ -s $folder/kernel && -s $folder/base.cpio ]] && exit
command -v apt-get >/dev/null || fail "the guests are made from Debian's packages; run this on Debian"

echo "  GET  $folder"
rm -rf "$folder/scratch"
mkdir -p "$folder"/scratch/{root,linux}
cd "$folder/scratch"

# The first package that $1 depends on whose name starts with $2.
dependency() {
    "$private_apt" "$architecture" depends "$1" |
        awk -v start="$2" '/Depends:/ && index($2, start) == 1 && !n++ { print $2 }' |
        grep . || fail "apt does not offer $1; the guests need Debian's package sources"
}

unpack() {
    "$private_apt" "$architecture" unpack "$@"
}

kernel=$(dependency "linux-image-cloud-$architecture" linux-image)
unpack linux "$kernel"
unpack root busybox-static
if [[ $guest == x86 ]]; then
    python=$(dependency python3-minimal python3.)
    unpack root python3-minimal "$python" "lib$python" libc6 libexpat1 zlib1g
    rm -rf root/usr/share root/usr/lib/*/gconv
fi

# Debian's packages have moved from / to /usr over its releases; links make both spellings work.
for name in bin lib lib64; do
    mkdir -p "root/$name" "root/usr/$name"
    cp -a "root/$name/." "root/usr/$name"
    rm -r "root/${name:?}"
    ln -s "usr/$name" "root/$name"
done
(cd root && find . | cpio --quiet -o -H newc -R 0:0) >base.cpio
cp linux/boot/vmlinuz-* ../kernel
mv base.cpio ..
cd ..
rm -rf scratch
