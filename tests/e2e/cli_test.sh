#!/usr/bin/env bash
# The commands as a user runs them: streams, files and exit codes.
# shellcheck source=tests/e2e/checks.sh
source tests/e2e/checks.sh

# Data goes to standard output, and nothing else does.
exits 0 wiretwin predict --set transport=tcp,udp --set link_gbps=1 --format csv
column_is out transport "tcp udp"
column_is out status "predicted predicted"
column_is out bottleneck "wire wire"
lines err 0

# What would change nothing is not passed over in silence.
exits 0 wiretwin predict --set software=nccl --flows
holds err "software=nccl is a plain stream"
holds err "flows changes nothing"
exits 0 wiretwin predict --set collective=all_reduce --loss-free
holds out "no rate to search for"

# A results file gives a row for each of its rows, with its unknown columns and none of its figures.
printf 'transport,link_gbps,rack,gbps,gbps_std,status\nroce,10,b,9.3,1,measured\nroce,10,a,5,0,pending\n' >measured.csv
exits 0 wiretwin predict --set mtu=1500 measured.csv -o predicted.csv
lines out 0
column_is predicted.csv rack "b a"
column_is predicted.csv gbps_std " "
column_is predicted.csv source "sim sim"
exits 0 wiretwin predict - --format jsonl <predicted.csv
lines out 2

exits 1 wiretwin compare measured.csv --format csv
column_is out verdict "ok slow"
holds err "median"
exits 0 wiretwin compare measured.csv --tolerance 90%
exits 0 wiretwin compare measured.csv --exit-zero
exits 1 wiretwin compare measured.csv predicted.csv --set mtu=1500 --format csv
column_is out verdict "ok slow"
exits 0 wiretwin compare predicted.csv --tolerance 0

exits 0 wiretwin explain --set software=perftest
holds out "Try first: the second rail"
exits 0 wiretwin explain measured.csv -o explained.csv
holds explained.csv "a link twice as fast,link_gbps=20,hardware"
exits 2 wiretwin explain --set rails=3
exits 2 wiretwin predcit
holds err "expected a command"
exits 2 wiretwin predict a.yaml transport=roce
holds err "its own --set"

# Bad input exits 2, and leaves an existing output alone.
cp predicted.csv before.csv
printf 'mtu: 1500\nbatch: -4\n' >bad.yaml
exits 2 wiretwin predict bad.yaml -o predicted.csv
holds err "bad.yaml:2: batch: '-4' is out of range"
exits 2 wiretwin compare bad.yaml -o predicted.csv
printf 'transport,Gb/s\nroce,38\n' >unnamed.csv
exits 2 wiretwin compare unnamed.csv
holds err "a column named gbps"
exits 2 wiretwin predict missing.yaml -o predicted.csv
exits 2 wiretwin predict --format xml -o predicted.csv
exits 2 wiretwin compare measured.csv --tolerance nan -o predicted.csv
exits 2 wiretwin predict /dev/zero
exits 2 wiretwin predict -o no/such/folder.csv
exits 2 wiretwin predict --nonsense
exits 2 wiretwin
exits 0 cmp before.csv predicted.csv

# So does a write that fails half-way.
exits 3 bash -c 'trap "" XFSZ; ulimit -f 1; wiretwin predict --set repeats=20 -o predicted.csv'
exits 0 cmp before.csv predicted.csv
[[ -z $(find . -name '.wiretwin*') ]] || fail "a draft was left behind"
exits 3 wiretwin predict -o /dev/full

# A terminal gets a progress bar.
exits 0 script -qec 'wiretwin predict --set pairs=1,2,3 -o rows.csv' /dev/null
holds out "/3 cells"
exits 0 script -qec 'wiretwin predict --exact --set duration_s=2 -o rows.csv' /dev/null
holds out "% of the next"

exits 0 wiretwin predict --set gemm_n=64 --set pairs=1,2
lines err 1
holds err "warning: the prediction ignores gemm_n"

# A cell that would not fit in memory says so, whether that can be foreseen or not.
exits 0 bash -c 'ulimit -v 1000000; wiretwin predict -j 1 --set software=nccl --set collective=all_reduce \
  --set ranks=4096 --set channels=64 --set algorithm=tree --set payload_bytes=8GiB --set pfc=true'
holds out "GB of memory, and there is 1.0 GB"
exits 1 bash -c 'ulimit -v 60000; wiretwin predict -j 1 --set hosts=64 --set pattern=all-to-all'
holds out "needs more memory than there is"

# Under `bazel run`, a scenario's target takes arguments, and paths mean the user's directory.
mkdir user
export BUILD_WORKING_DIRECTORY=$PWD/user RUNFILES_DIR=$project/..
exits 0 "$project/scenarios/smoke.sh" --set link_gbps=25 -o "my rows.csv"
column_is "user/my rows.csv" link_gbps 25
for scenario in payload_batch:20 multi_queue:20 drop_curve:8 drop_curve_matrix:40 roce_sizes:5 socket_pairs:15 study_nic_400:12; do
  exits 0 "$project/scenarios/${scenario%:*}.sh" --format jsonl
  lines out "${scenario#*:}"
done
exits 0 "$project/scenarios/dgx_spark.sh"
holds out "median error"
holds err "NVIDIA DAQIRI"
exits 0 "$project/scenarios/gpu_workloads.sh" --format csv
column_is out status "predicted predicted predicted predicted predicted predicted"
exits 0 "$project/scenarios/overlap.sh" --set gemm_n=2048 --format csv --trace trace.json
column_is out bottleneck "gpu gpu"
holds user/trace.json "gpu: gpu 1"
