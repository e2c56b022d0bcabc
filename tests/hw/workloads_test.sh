#!/usr/bin/env bash
# CPU workloads behind real traffic on loopback and memif, and their traces.
# shellcheck source=tests/e2e/checks.sh
source tests/e2e/checks.sh

is() { awk "BEGIN { exit !($1) }" || fail "not so: $1"; }
measure=(wiretwin measure --format csv --warm-up 0.05 --set duration_s=0.3 --set workload_device=cpu)

for transport in "$@"; do
  echo "$transport: results match the reference"
  exits 0 "${measure[@]}" --check-payload --set "transport=$transport" --set target_gbps=0.05 \
    --set workload=fft,gemm,gemm_fp16 --set payload_bytes=1001 --set workload_batch=5 \
    --set gemm_n=37 --set fft_length=12
  column_is out compute_path "cpu cpu cpu"
  column_is out gpu_pct "  "
  holds out Eigen

  for overlap in true false; do
    echo "$transport, overlap $overlap: a slow workload takes no more than it computes on"
    exits 0 "${measure[@]}" --set "transport=$transport" --set "overlap=$overlap" --set duration_s=1 \
      --set workload=gemm --set gemm_n=128 --set payload_bytes=1000 --set workload_batch=16 \
      --set batch=8 --trace trace.json
    # Beyond the calls that fit in the duration, there are the buffers and one burst.
    is "$(column out packets) <= 16 * (1e6 / $(column out compute_us) + 6) + 1024"
    if [[ $transport == udp ]]; then
      is "$(column out drops_socket) > 0"
    else
      column_is out total_received "$(column out total_sent)"
    fi
    for track in tx_worker cpu_workload; do holds trace.json "\"ph\":\"X\",\"name\":\"$track\""; done
    holds trace.json "queues: on their way"
    most=$(sed -n 's/.*"calls":\([0-9]*\).*/\1/p' trace.json | sort -n | tail -n 1)
    if $overlap; then is "$most > 1 && $most <= 4"; else is "$most <= 1"; fi
  done
done

echo "A buffer that never fills is no measurement of the workload"
exits 1 "${measure[@]}" --set transport=tcp --set workload=fft --set target_gbps=0.001 --set batch=1
holds out "no buffer filled"

echo "A GPU workload without its plugin is the host's lack"
cp "$project"/{cli/wiretwin,hw/socket/wiretwin-socket} .
exits 3 ./wiretwin measure --set transport=tcp --set workload=fft
holds err "Install the CUDA Toolkit"
touch libwiretwin-gpu.so
exits 3 ./wiretwin measure --set transport=tcp --set workload=fft
holds err "plugin does not load"
