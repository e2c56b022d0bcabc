#!/usr/bin/env bash
# Fuzzes the parsers with libFuzzer, under ASan and UBSan.
#
#   tools/fuzz.sh [SECONDS [BAZEL_FLAG...]]
#
# What it learns and any input that fails stay in the cache. Once the fault is mended, put that
# input in tests/import/corpus, which the tests replay.
set -euo pipefail
cd "$(dirname "$0")/.."
# shellcheck source=tools/install.sh
source tools/install.sh

need_command clang-19 clang-19
compgen -G '/usr/lib/llvm-19/lib/clang/19/lib/*/libclang_rt.fuzzer*' >/dev/null ||
  missing_packages+=(libclang-rt-19-dev)
install_packages

work=$wiretwin_cache/fuzz
mkdir -p "$work/corpus"
./bazelw run --config=sanitize --platform_suffix=fuzz --repo_env=CC=clang-19 \
  --copt=-fsanitize=fuzzer-no-link --copt=-w --linkopt=-fsanitize-link-c++-runtime "${@:2}" \
  //tests/import:fuzzer -- -max_total_time="${1:-60}" -max_len=4096 -timeout=10 \
  -artifact_prefix="$work/" "$work/corpus" "$PWD/tests/import/corpus"
