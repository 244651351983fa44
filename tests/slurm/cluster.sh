# shellcheck shell=sh
# A one-node Slurm that keeps everything in one folder. Source this inside fresh network and UTS
# namespaces, because the daemons listen on every address.

node=thruwall-node
patience_s=120
daemons=

# wait_until WHAT COMMAND...
wait_until() {
    awaited=$1
    shift
    deadline=$(($(date +%s) + patience_s))
    until "$@"; do
        if [ "$(date +%s)" -ge "$deadline" ]; then
            echo "Gave up waiting for $awaited after $patience_s s." >&2
            return 1
        fi
        sleep 0.2
    done
}

node_is_idle() {
    [ "$(sinfo --noheader --format=%T 2>/dev/null)" = idle ]
}

queue_is_empty() {
    queued=$(squeue --noheader) && [ -z "$queued" ]
}

write_slurm_conf() {
    cat >"$SLURM_CONF" <<CONF
ClusterName=thruwall
SlurmctldHost=$node(127.0.0.1)
SlurmUser=root
AuthType=auth/munge
AuthInfo=socket=$cluster/munge.socket
StateSaveLocation=$cluster/state
SlurmdSpoolDir=$cluster/spool
SlurmctldPidFile=$cluster/slurmctld.pid
SlurmdPidFile=$cluster/slurmd.pid
MailProg=/bin/true
MpiDefault=none
ProctrackType=proctrack/linuxproc
TaskPlugin=task/none
SelectType=select/cons_tres
SelectTypeParameters=CR_CPU
SchedulerParameters=batch_sched_delay=0,sched_interval=1
SlurmdParameters=config_overrides
NodeName=$node NodeAddr=127.0.0.1 CPUs=2
PartitionName=test Nodes=$node Default=YES State=UP
CONF
    # Slurm would otherwise ask systemd for a control group, which is outside the folder.
    echo CgroupPlugin=cgroup/v1 >"$cluster/cgroup.conf"
}

# Each daemon stays in the foreground, so its process id is known. The newest is listed first.
start_daemon() {
    "$@" >"$cluster/$1.log" 2>&1 &
    daemons="$! $daemons"
}

# start_cluster FOLDER
start_cluster() {
    cluster=$1
    export SLURM_CONF="$cluster/slurm.conf"
    mkdir -m 755 "$cluster" "$cluster/state" "$cluster/spool"
    write_slurm_conf

    hostname "$node"
    ip link set lo up
    # Slurm resolves with AI_ADDRCONFIG, which finds nothing while 127.0.0.1 is the only address.
    ip address add 127.0.0.2/8 dev lo

    mungekey --create --keyfile="$cluster/munge.key"
    start_daemon munged --foreground --key-file="$cluster/munge.key" \
        --socket="$cluster/munge.socket" --pid-file="$cluster/munged.pid" \
        --seed-file="$cluster/munged.seed"
    wait_until munged test -S "$cluster/munge.socket"
    start_daemon slurmctld -D
    start_daemon slurmd -D -N "$node"
    wait_until "the node" node_is_idle
    accepts_jobs=yes
}

# Jobs go first: they are not children of slurmd, and would outlive it.
stop_cluster() {
    if [ -n "${accepts_jobs:-}" ]; then
        scancel --partition=test
        wait_until "cancelled jobs" queue_is_empty
    fi
    for pid in $daemons; do
        kill "$pid"
        wait "$pid"
    done
}
