#!/usr/bin/env bash
# A real Slurm with the one node `node1` and a throwaway key, for trying the srun launcher. It needs
# root, and reads and changes nothing in /etc. Its daemons listen on every address, so start it in a
# network namespace of its own, which must have an address besides loopback's.
#
#   tools/slurm.sh start FOLDER    # A short path without spaces
#   SLURM_CONF=FOLDER/slurm.conf salloc wiretwin measure --launcher srun
#   tools/slurm.sh stop FOLDER
set -euo pipefail
PATH+=:/usr/sbin:/sbin

start() {
  # Slurm binds a step to cores of its own choice, which a container with a cpuset may not have.
  local confinement=affinity
  [[ $(nproc) == "$(nproc --all)" ]] || confinement=none
  mkdir -p "$folder"/{state,spool}
  mungekey --create --force --keyfile "$folder/munge.key"
  munged --force --key-file "$folder/munge.key" --socket "$folder/munge.socket" \
    --pid-file "$folder/munged.pid" --log-file "$folder/munged.log" --seed-file "$folder/munge.seed"
  cat >"$SLURM_CONF" <<END
ClusterName=wiretwin
SlurmctldHost=$(hostname -s)(127.0.0.1)
SlurmUser=root
AuthInfo=socket=$folder/munge.socket
StateSaveLocation=$folder/state
SlurmdSpoolDir=$folder/spool
SlurmctldPidFile=$folder/slurmctld.pid
SlurmdPidFile=$folder/slurmd.pid
SlurmctldLogFile=$folder/slurmctld.log
SlurmdLogFile=$folder/slurmd.log
ProctrackType=proctrack/linuxproc
TaskPlugin=task/$confinement
SelectType=select/cons_tres
SelectTypeParameters=CR_CPU
MailProg=/bin/true
SlurmdParameters=config_overrides
NodeName=node1 NodeAddr=127.0.0.1 CPUs=2
PartitionName=all Nodes=node1 Default=YES OverSubscribe=FORCE
END
  slurmctld -c
  slurmd -N node1
  for _ in {1..300}; do
    [[ $(sinfo --noheader --format %t) != idle ]] || return 0
    sleep 0.1
  done
  tail "$folder"/*.log >&2
  return 1
}

stop() {
  local daemon
  for daemon in slurmd slurmctld munged; do
    [[ ! -s $folder/$daemon.pid ]] || kill "$(<"$folder/$daemon.pid")"
  done
}

case ${1:-}:$# in
  start:2 | stop:2)
    folder=$(realpath -m "$2")
    export SLURM_CONF=$folder/slurm.conf
    "$1"
    ;;
  *)
    echo "usage: $0 start|stop FOLDER" >&2
    exit 2
    ;;
esac
