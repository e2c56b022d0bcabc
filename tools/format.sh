#!/usr/bin/env bash
# Formats the C++ and Bazel files. With --check, only says whether they are formatted.
set -euo pipefail
cd "$(dirname "$0")/.."
# shellcheck source=tools/install.sh
source tools/install.sh

need_command clang-format-19 clang-format-19
install_packages
PATH=$wiretwin_cache/buildifier/bin:$PATH
if ! command -v buildifier >/dev/null && ! install_from_conda "$wiretwin_cache/buildifier" buildifier; then
  say "buildifier is missing; put it or micromamba on PATH."
  exit 3
fi

clang_format=(-i)
buildifier=(-mode=fix)
if [[ ${1:-} == --check ]]; then
  clang_format=(--dry-run --Werror)
  buildifier=(-mode=check)
fi
files() { git ls-files -z --cached --others --exclude-standard "$@"; }

files '*.cc' '*.h' | xargs -0 clang-format-19 "${clang_format[@]}"
# The native rules are used on purpose: their replacements come from the network.
native=cc-binary,cc-library,cc-test,cc-info,sh-binary,sh-library,sh-test,cc-toolchain,cc-toolchain-suite
files '*BUILD' '*.bzl' '*WORKSPACE' |
  xargs -0 buildifier "${buildifier[@]}" -lint=warn -warnings="-native-${native//,/,-native-},-native-py"
