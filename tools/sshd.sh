#!/usr/bin/env bash
# A real sshd with throwaway keys, for trying the ssh launcher. It reads and changes nothing in
# ~/.ssh or /etc/ssh.
#
#   tools/sshd.sh start FOLDER NAME ADDRESS PORT [SSHD_OPTION...]
#   wiretwin measure --hostfile hosts --ssh-config FOLDER/config    # with NAME in `hosts`
#   tools/sshd.sh stop FOLDER
#
# One folder may hold several servers.
set -euo pipefail
PATH+=:/usr/sbin:/sbin

start() {
  local name=$1 address=$2 port=$3 key
  for key in user "$name.host"; do
    [[ -e $folder/$key ]] || ssh-keygen -q -t ed25519 -N '' -f "$folder/$key"
  done
  echo "$name $(cut -d ' ' -f 1,2 "$folder/$name.host.pub")" >>"$folder/known_hosts"
  cat >>"$folder/config" <<END
Host $name
  HostName $address
  Port $port
  HostKeyAlias $name
  UserKnownHostsFile "$folder/known_hosts"
  IdentityFile "$folder/user"
  IdentitiesOnly yes
  KexAlgorithms curve25519-sha256
END
  # As root, sshd confines its unprivileged half there.
  (($(id -u) != 0)) || mkdir -p /run/sshd
  "$(command -v sshd)" -f /dev/null -E "$folder/$name.log" -h "$folder/$name.host" \
    -o "ListenAddress=$address:$port" -o "PidFile=\"$folder/$name.pid\"" \
    -o "AuthorizedKeysFile=\"$folder/user.pub\"" -o AuthenticationMethods=publickey \
    -o StrictModes=no "${@:4}"
  for _ in {1..200}; do
    [[ ! -s $folder/$name.pid ]] || return 0
    sleep 0.05
  done
  cat "$folder/$name.log" >&2
  return 1
}

stop() {
  local file
  for file in "$folder"/*.pid; do
    [[ ! -s $file ]] || kill "$(<"$file")"
  done
}

case ${1:-}:$# in
  start:[5-9] | start:?? | stop:2)
    mkdir -p "$2"
    folder=$(realpath "$2")
    "$1" "${@:3}"
    ;;
  *)
    echo "usage: $0 start FOLDER NAME ADDRESS PORT [SSHD_OPTION...] | stop FOLDER" >&2
    exit 2
    ;;
esac
