#!/usr/bin/env bash
# Usage: tarball.sh OUTPUT FILE...
# shellcheck source=packaging/layout.sh
source "$(dirname "$0")/layout.sh"

root=$work/root
lay_out "$root" "${@:2}"

# Every Linux has the C and C++ runtimes, and the host's DPDK, verbs and CUDA need the host's own.
# The other libraries come along, each with its terms.
mapfile -t essential < <(essential_programs)
mapfile -t optional < <(optional_programs)
mkdir "$programs/lib"
libraries_of "${essential[@]}" | grep -vE '/lib(c|m|gcc_s|stdc\+\+)\.so' | while read -r library; do
  install --mode=644 "$library" "$programs/lib"
  package=$(package_of "$library")
  install -D --mode=644 "$sysroot/usr/share/doc/$package/copyright" "$root/share/doc/wiretwin/$package.copyright"
done
# shellcheck disable=SC2016  # The loader expands it.
{
  patchelf --set-rpath '$ORIGIN/lib' "${essential[@]}" "${optional[@]}"
  patchelf --set-rpath '$ORIGIN' "$programs"/lib/*
}

name=wiretwin-$version-linux-$machine
mv "$root" "$work/$name"
tar --create --directory="$work" --sort=name --mtime="@$SOURCE_DATE_EPOCH" \
  --owner=0 --group=0 --numeric-owner "$name" | gzip --no-name >"$1"
