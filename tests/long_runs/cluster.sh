#!/bin/sh
# Starts a Slurm of two nodes in the working directory, and runs a command beside it.
# It must be the first process of new network and process namespaces: nothing reaches it, and all ends with it.
set -eu
here=$PWD/slurm
mkdir -p "$here/state" "$here/a" "$here/b"
# Slurm resolves no address at all on a machine that has only `lo`.
ip link set lo up
ip link add first type veth peer name second
ip address add 127.0.0.2/8 dev first
ip link set first up

export SLURM_CONF="$here/slurm.conf"
cat >"$SLURM_CONF" <<CONF
ClusterName=test
SlurmctldHost=$(hostname -s)(127.0.0.1)
SlurmUser=root
AuthInfo=socket=$here/munge.sock,cred_expire=5
CommunicationParameters=NoInAddrAny,NoCtldInAddrAny
StateSaveLocation=$here/state
SlurmctldPidFile=$here/slurmctld.pid
SlurmdSpoolDir=$here/%n
SlurmdPidFile=$here/%n.pid
ProctrackType=proctrack/linuxproc
TaskPlugin=task/none
SelectType=select/cons_tres
SlurmdParameters=config_overrides
SchedulerParameters=batch_sched_delay=0,sched_interval=1
MaxArraySize=6
NodeName=a NodeHostname=localhost NodeAddr=127.0.0.1 Port=16818 CPUs=1
NodeName=b NodeHostname=localhost NodeAddr=127.0.0.1 Port=16819 CPUs=1
PartitionName=main Nodes=a,b Default=YES State=UP
CONF
(umask 077 && head -c 1024 /dev/urandom >"$here/key")
munged -F -f --key-file="$here/key" --socket="$here/munge.sock" --pid-file="$here/munge.pid" \
    --seed-file="$here/munge.seed" 2>"$here/munged.log" &
until [ -S "$here/munge.sock" ]; do sleep 0.1; done
slurmctld -D 2>"$here/slurmctld.log" &
slurmd -D -N a 2>"$here/a.log" &
slurmd -D -N b 2>"$here/b.log" &
until [ "$(sinfo --noheader --states=idle --format=%D 2>/dev/null)" = 2 ]; do sleep 0.2; done
"$@"
