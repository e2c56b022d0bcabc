#!/usr/bin/env bash
# Prints the folder of a CUDA Toolkit that can build the GPU's plugin. If this host has none, it
# installs conda-forge's in the cache first (a download of 700 MB). Exits 3 if it cannot.
#
#   CUDA_HOME=$(tools/cuda_home.sh) ./bazelw build //hw/gpu:libwiretwin-gpu.so
set -euo pipefail
# shellcheck source=tools/install.sh
source "$(dirname "$0")/install.sh"

version=13.0
home=${CUDA_HOME:-/usr/local/cuda}

has_header() { compgen -G "$home/targets/*/include/$1" >/dev/null; }
is_enough() {
  [[ $("$home/bin/nvcc" --list-gpu-code 2>/dev/null) == *sm_121* ]] &&
    has_header cublas_v2.h && has_header cufft.h
}

if ! is_enough; then
  home=$wiretwin_cache/cuda-$version
  if ! install_from_conda "$home" "cuda-version=$version" cuda-nvcc-impl libcublas-dev libcufft-dev ||
    ! is_enough; then
    say "found no CUDA Toolkit of 12.9 or later, with cuBLAS and cuFFT. Install one and set CUDA_HOME,"
    say "or put micromamba on PATH."
    exit 3
  fi
fi
echo "$home"
