# shellcheck shell=bash
# What the .deb and the tarball share: where each file goes, and that the same inputs give the
# same bytes.
set -euo pipefail
umask 022
export LC_ALL=C SOURCE_DATE_EPOCH=1767225600

work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT

# With ARM64_SYSROOT, the programs were built against what tools/aarch64_sysroot.sh unpacked there.
sysroot=${ARM64_SYSROOT:-}
if [[ -n $sysroot ]]; then
  emulate=(qemu-aarch64 -L "$sysroot") strip=aarch64-linux-gnu-strip machine=aarch64 architecture=arm64
else
  # shellcheck disable=SC2034  # For the scripts that source this one.
  emulate=() strip=strip machine=$(uname -m) architecture=$(dpkg --print-architecture)
fi

# lay_out PREFIX FILE... Sets `programs`, their folder, and `version`.
lay_out() {
  local prefix=$1 file place
  programs=$prefix/lib/wiretwin
  mkdir -p "$programs" "$prefix/bin"
  for file in "${@:2}"; do
    case $file in
      */wiretwin.1) place=man/man1/wiretwin.1 ;;
      */wiretwin.bash) place=bash-completion/completions/wiretwin ;;
      */wiretwin.zsh) place=zsh/vendor-completions/_wiretwin ;;
      *schemas/*) place=wiretwin/schemas/${file##*/} ;;
      *scenarios/*) place=wiretwin/scenarios/${file##*scenarios/} ;;
      *)
        # The program looks for its workers beside itself.
        install --strip --strip-program=$strip "$file" "$programs"
        continue
        ;;
    esac
    install -D --mode=644 "$file" "$prefix/share/$place"
  done
  gzip -9 --no-name "$prefix/share/man/man1/wiretwin.1"
  ln -s ../lib/wiretwin/wiretwin "$prefix/bin/wiretwin"

  # The build's own toolkit may lie anywhere; a user's is here, or known to the loader.
  local plugin=$programs/libwiretwin-gpu.so
  if [[ -e $plugin ]]; then
    patchelf --remove-rpath "$plugin"
    patchelf --set-rpath /usr/local/cuda/lib64 "$plugin"
    chmod 644 "$plugin"
  fi
  version=$("${emulate[@]}" "$programs/wiretwin" --version)
  version=${version#wiretwin }
}

# The programs whose libraries are optional, where they were built.
optional_programs() { find "$programs" -name wiretwin-dpdk -o -name wiretwin-roce | sort; }

essential_programs() { find "$programs" -type f -name 'wiretwin*' | sort | grep -vxFf <(optional_programs); }

# libraries_of FILE...: the path of each library that they load.
libraries_of() {
  local file loader=(ldd)
  [[ -z $sysroot ]] || loader=("${emulate[@]}" "$sysroot/lib/ld-linux-aarch64.so.1" --list)
  for file in "$@"; do "${loader[@]}" "$file"; done |
    awk -v root="$sysroot" '$2 == "=>" && $3 ~ /^\// && $1 !~ /ld-linux/ { print root $3 }' | sort -u
}

# package_of PATH: the Debian package that has that library, in /lib or /usr/lib.
package_of() {
  local path
  if [[ -n $sysroot ]]; then
    awk -v name="${1##*/}" '$1 == name { print $2; exit }' "$sysroot/cross/owners"
    return
  fi
  path=$(realpath "$1")
  dpkg-query --search "*${path#/usr}" | sed -n '/^diversion/d; s/:.*//p' | sort -u
}
