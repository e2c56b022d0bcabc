#!/usr/bin/env bash
# Builds the GPU check without Bazel, and runs it. Needs g++, Eigen (libeigen3-dev) and the CUDA
# Toolkit in CUDA_HOME or /usr/local/cuda. Exits 0 if all passed, 1 if not, and 3 if it was skipped.
set -euo pipefail
cd "$(dirname "$0")/.."

home=${CUDA_HOME:-/usr/local/cuda}
skip() {
  echo "skipped: $*"
  exit 3
}
[[ -x $home/bin/nvcc ]] || skip "there is no $home/bin/nvcc. Install the CUDA Toolkit, or set CUDA_HOME"
g++ -E -x c++ - <<<'#include <eigen3/Eigen/Core>' &>/dev/null || skip "install g++ and libeigen3-dev"

scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT
# The driver compiles this intermediate code for whichever GPU there is.
"$home/bin/nvcc" -std=c++20 -O2 -I. --gpu-architecture=compute_75 -o "$scratch/gpu_check" \
  hw/gpu/*.{cu,cc} hw/compute/*.cc model/workload/workload.cc tests/hw/compute/trials.cc tests/hw/gpu/check_*.cc \
  -lcublas -lcufft -Xlinker "-rpath=$home/lib64:$home/lib"
"$scratch/gpu_check" "$@"
