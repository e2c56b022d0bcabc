#!/usr/bin/env bash
# The .deb and the tarball, unpacked. fresh_installs.sh tries them on a machine that has nothing.
# shellcheck source=tests/e2e/checks.sh
source tests/e2e/checks.sh

deb=$project/packaging/wiretwin.deb
tarball=$project/packaging/wiretwin.tar.gz

# The same inputs give the same bytes, at another time and with another umask.
mapfile -t inputs < <(cd "$project" && find -L cli hw packaging scenarios schemas -type f \
  ! -name '*.sh' ! -name '*.deb' ! -name '*.gz')
(umask 077 && cd "$project" && packaging/deb.sh "$OLDPWD/again.deb" "${inputs[@]}" &&
  packaging/tarball.sh "$OLDPWD/again.tar.gz" "${inputs[@]}")
exits 0 cmp "$deb" again.deb
exits 0 cmp "$tarball" again.tar.gz

# shellcheck disable=SC2016  # dpkg-deb expands them.
exits 0 dpkg-deb --show --showformat='wiretwin ${Version} ${Architecture}\n' "$deb"
holds out "$(wiretwin --version) $(dpkg --print-architecture)"
exits 0 dpkg-deb --field "$deb" Depends
holds out libyaml-cpp
! grep -E 'rte|verbs|cuda|cublas' out || fail "an optional library is required"
exits 0 dpkg-deb --contents "$deb"
! grep -v ' root/root ' out || fail "root does not own every file"

dpkg-deb --extract "$deb" deb
mkdir "a folder"
tar --extract --file="$tarball" --directory="a folder" --strip-components=1
for prefix in deb/usr "a folder"; do
  for file in man/man1/wiretwin.1.gz bash-completion/completions/wiretwin zsh/vendor-completions/_wiretwin \
    wiretwin/schemas/{row,scenario}.schema.json wiretwin/scenarios/{platforms/dgx-spark,software/daqiri}.yaml; do
    [[ -s $prefix/share/$file ]] || fail "$prefix lacks $file"
  done
  for worker in "$project"/hw/*/*wiretwin-*; do
    [[ -s $prefix/lib/wiretwin/${worker##*/} ]] || fail "$prefix lacks $worker"
  done
  ln -sf "$PWD/$prefix/bin/wiretwin" link
  exits 0 "$project/tests/packaging/use.sh" "$prefix/share/wiretwin/scenarios" ./link
done

# The tarball takes only the C and C++ runtimes from the host.
programs="$PWD/a folder/lib/wiretwin"
exits 0 ldd "$programs/wiretwin" "$programs/wiretwin-socket"
holds out "libyaml-cpp"
! grep '=>' out | grep -vF "$programs/lib/" | grep -vE '^\s*lib(c|m|gcc_s|stdc\+\+)\.so' ||
  fail "a library comes from the host"

# A worker whose library is absent, played by one that asks for a release that never was.
cp "$programs/wiretwin-socket" "$programs/wiretwin-dpdk"
patchelf --add-needed librte_eal.so.0 "$programs/wiretwin-dpdk"
exits 3 ./link measure --set transport=dpdk --set duration_s=0.1
holds err "needs librte_eal.so.0, which is not installed; install the release of DPDK"
exits 0 ./link doctor --format csv
holds out "ok,backend,tcp,"
grep -q '^missing,backend,dpdk,.*librte_eal.so.0' out || fail "doctor says that DPDK runs"
