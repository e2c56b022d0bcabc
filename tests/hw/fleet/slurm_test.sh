#!/usr/bin/env bash
# The srun launcher, against a real Slurm of one node.
needs_root=1
# shellcheck source=tests/hw/fleet/checks.sh
source tests/hw/fleet/checks.sh
make_bridge 0
ip address add 198.18.0.254/24 dev bridge0
export SLURM_CONF=/run/slurm/slurm.conf
trap '"$project/tools/slurm.sh" stop /run/slurm' EXIT
"$project/tools/slurm.sh" start /run/slurm

# The allocation is the host list.
# shellcheck disable=SC2016  # It must stay text.
awkward='/run/-a b;$(c) '\''d" e'
mkdir "$awkward"
cp "$project/hw/socket/wiretwin-socket" "$awkward"
exits 0 salloc --quiet wiretwin measure --launcher srun --workers "$awkward" "${brief[@]}"
column_is out status measured
column_is out src_host node1

exits 0 env 'SLURM_JOB_NODELIST=n[08-10],m' wiretwin measure --pattern many-to-one --print-plan
lines out 4

# Inside an allocation srun is the default. A node that Slurm lacks fails only its own pairs.
printf 'node1\nnode2\n' >hosts
printf '0,0\n0,1\n' >plan
exits 1 salloc --quiet wiretwin measure --hostfile hosts --plan plan "${brief[@]}"
column_is out status "measured failed"
holds err "cannot reach node2: srun: error"

# Outside one, each worker is a job.
echo node1 >hosts
exits 0 wiretwin measure --hostfile hosts --launcher srun "${brief[@]}"
column_is out status measured

# Slurm grants one CPU unless it is asked for more.
if grep -q task/affinity $SLURM_CONF; then
  exits 0 salloc --quiet wiretwin measure --launcher srun "${brief[@]}" --set pairs=2
  holds out "more threads than cores"
  exits 0 salloc --quiet --cpus-per-task=2 wiretwin measure --launcher srun "${brief[@]}" --set pairs=2
  lacks out "more threads than cores"
  exits 0 wiretwin measure --hostfile hosts --launcher srun "${brief[@]}" --set pairs=2
  lacks out "more threads than cores"
else
  echo "Skipped: this machine's cpuset keeps Slurm from confining its steps"
fi

no_worker_outlives wiretwin measure --hostfile hosts --launcher srun
