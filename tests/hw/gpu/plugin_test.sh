#!/usr/bin/env bash
# The GPU's plugin where there is no GPU, and its host code on a stand-in for CUDA.
# shellcheck source=tests/e2e/checks.sh
source tests/e2e/checks.sh

here=$project/tests/hw/gpu
cell=(measure --format csv --warm-up 0.05 --set duration_s=0.3 --set target_gbps=0.02
  --set payload_bytes=1001 --set batch=4 --set workload_batch=5 --set gemm_n=37 --set fft_length=12)

echo "With the real libraries and no GPU in sight, nothing falls back or passes"
CUDA_VISIBLE_DEVICES='' exits 3 wiretwin "${cell[@]}" --set transport=tcp --set workload=fft
holds err "NVIDIA driver"
holds err "workload_device=cpu"
CUDA_VISIBLE_DEVICES='' exits 3 "$here/check"
holds out "skipped: "
lines out 1

echo "Nothing else links CUDA"
programs=("$project"/{cli/wiretwin,hw/socket/wiretwin-socket,hw/dpdk/wiretwin-dpdk})
exits 0 ldd "${programs[@]}"
! grep -E 'libcu(da|blas|fft)' out || fail "a program links CUDA"

echo "Each lack is named"
cp "${programs[@]}" .
cp "$here/libstand-in.so" libwiretwin-gpu.so
for lack in "no-driver:has no NVIDIA driver" "old-driver:is for CUDA 11.4" "none:finds no GPU"; do
  STAND_IN_GPU=${lack%%:*} exits 3 ./wiretwin "${cell[@]}" --set transport=udp --set workload=gemm
  holds err "${lack#*:}"
done

for kind in integrated:in-place discrete:copy; do
  export STAND_IN_GPU=${kind%:*}
  path=${kind#*:}
  echo "A stand-in that is $STAND_IN_GPU gives the right results"
  exits 0 "$here/check_on_stand_in" --small
  holds out "256 of 256 results match"
  for workload in tcp:gemm udp:gemm_fp16 dpdk:fft; do
    exits 0 ./wiretwin "${cell[@]}" --set "transport=${workload%:*}" --set "workload=${workload#*:}" \
      --check-payload --trace trace.json
    column_is out compute_path "$path"
    [[ -n $(column out gpu_pct) ]] || fail "no gpu_pct"
    holds out "on a stand-in"
    holds trace.json '"ph":"X","name":"gpu"'
  done
done
holds trace.json '"ph":"X","name":"gpu_copy"'
