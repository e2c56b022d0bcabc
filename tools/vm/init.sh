#!/bin/busybox sh
# shellcheck shell=dash
# The guest's first process: mounts the host's files, runs the job that run.sh left, and powers off.
set -e
/bin/busybox --install -s /bin
trap 'poweroff -f' EXIT

for module in /modules/*.ko; do
  insmod "$module"
done

# share TAG FOLDER OPTIONS
share() {
  mkdir -p "$2"
  mount -t 9p -o "trans=virtio,version=9p2000.L,msize=512000,$3" "$1" "$2"
}

# An overlay, not a tmpfs on /tmp, which would hide the host's files there from the command.
share root /host ro,cache=loose
mkdir /changes /guest
mount -t tmpfs tmpfs /changes
mkdir /changes/upper /changes/work
mount -t overlay -o lowerdir=/host,upperdir=/changes/upper,workdir=/changes/work overlay /guest
mount -t proc proc /guest/proc
mount -t sysfs sysfs /guest/sys
mount -t devtmpfs devtmpfs /guest/dev
ln -s /proc/self/fd /guest/dev/fd
ln -s fd/0 /guest/dev/stdin
ln -s fd/1 /guest/dev/stdout
ln -s fd/2 /guest/dev/stderr
mkdir /guest/dev/shm
mount -t tmpfs tmpfs /guest/dev/shm
mount -t tmpfs tmpfs /guest/run

job=/guest/run/vm
share job $job cache=none
share current "/guest$(cat $job/directory)" cache=mmap

status=0
chroot /guest /bin/bash /run/vm/command </guest/dev/null >>$job/stdout 2>>$job/stderr || status=$?
sync
echo $status >$job/status
