#!/usr/bin/env bash
# Cross-compiles everything for aarch64, the Spark's architecture, and runs the unit tests under
# qemu-user. Arguments go to Bazel; targets among them replace //...
#
#   tools/aarch64.sh
#   tools/aarch64.sh //hw/dpdk:wiretwin-dpdk //tests/hw/dpdk:frame_test
set -euo pipefail
cd "$(dirname "$0")/.."
# shellcheck source=tools/aarch64_sysroot.sh
source tools/aarch64_sysroot.sh

targets=(//...)
for argument in "$@"; do
  [[ $argument != //* ]] || targets=()
done

cross_bazel test --config=emulated \
  --run_under="$(command -v qemu-aarch64) -L '$sysroot'" \
  --test_tag_filters=unit --test_timeout=1800 \
  "${targets[@]}" "$@"
