#!/usr/bin/env bash
# Runs a command beside a real one-node Slurm of its own, which nothing else can reach: it lives in
# a network namespace with loopback only. It needs root, and Debian's slurmctld, slurmd,
# slurm-client, munge and iproute2.
#
#   tests/cluster/private_slurm.sh python3 -m pytest tests/cluster/test_slurm.py
set -euo pipefail

if [[ ${1:-} != --inside ]]; then
  for program in slurmctld slurmd sbatch munged ip; do
    command -v "$program" >/dev/null || { echo "error: $program is not installed" >&2 && exit 2; }
  done
  exec unshare --net "$BASH" "$0" --inside "$@"
fi
shift

ip link set lo up
# getaddrinfo takes a host with no address but 127.0.0.1 for one with no IPv4.
ip address add 127.0.0.2/8 dev lo

state=$(mktemp -d)
daemons=()
clean_up() {
  scancel --me || true
  kill "${daemons[@]}"
  wait
  rm -rf "$state"
}
trap clean_up EXIT
chmod 755 "$state"
mkdir "$state/spool"

host=$(hostname -s)
export SLURM_CONF=$state/slurm.conf
cat >"$SLURM_CONF" <<CONF
ClusterName=private
SlurmctldHost=$host(127.0.0.1)
CommunicationParameters=NoCtldInAddrAny,NoInAddrAny
SlurmUser=root
# A requeued job waits until its credentials have expired.
AuthInfo=socket=$state/munge.socket,cred_expire=10
StateSaveLocation=$state
SlurmdSpoolDir=$state/spool
SlurmctldPidFile=$state/slurmctld.pid
SlurmdPidFile=$state/slurmd.pid
ProctrackType=proctrack/linuxproc
TaskPlugin=task/none
SelectType=select/cons_tres
SelectTypeParameters=CR_CPU
SlurmdParameters=config_overrides
MailProg=/bin/true
ReturnToService=2
# The GPU is only a name, for the script that asks for one.
GresTypes=gpu
NodeName=$host NodeAddr=127.0.0.1 CPUs=64 Gres=gpu:1
PartitionName=all Nodes=ALL Default=YES State=UP
CONF
echo "Name=gpu File=/dev/null" >"$state/gres.conf"

start() {
  "$@" &>"$state/$1.log" &
  daemons+=($!)
}
await() {
  for _ in {1..300}; do
    "$@" && return
    sleep 0.1
  done
  tail "$state"/*.log >&2
  exit 1
}
node_is_idle() { [[ $(sinfo --noheader --format=%t) == idle ]]; }

(umask 077 && head -c 128 /dev/urandom >"$state/munge.key")
start munged --foreground --force --key-file="$state/munge.key" --socket="$state/munge.socket" \
  --pid-file="$state/munge.pid" --seed-file="$state/munge.seed"
await test -S "$state/munge.socket"
start slurmctld -D
start slurmd -D
await node_is_idle

export OMPI_MCA_oob_tcp_if_include=lo OMPI_MCA_btl=self,vader
"$@"
