#!/bin/sh
# Runs one scan plainly, under GNU parallel and as a job array on a real one-node Slurm, and
# requires the same bytes from each.
#
#   tests/slurm/run.sh THRUWALL
set -eu

if [ $# -eq 0 ]; then
    echo "Usage: $0 THRUWALL" >&2
    exit 2
fi
here=$(dirname "$(realpath "$0")")

# The empty environment keeps a real cluster's SLURM_ and SBATCH_ settings away from this one.
if [ "$1" != --isolated ]; then
    [ "$(id -u)" -eq 0 ] || exec sudo "$0" "$@"
    "$here/install.sh"
    exec env -i PATH=/usr/sbin:/usr/bin:/sbin:/bin \
        unshare --net --uts "$0" --isolated "$(realpath "$1")"
fi

export THRUWALL="$2"
script=$here/../../examples/scan.sbatch
shards=7
# shellcheck source=tests/slurm/cluster.sh
. "$here/cluster.sh"

clean_up() {
    status=$?
    set +e
    stop_cluster
    [ "$status" -eq 0 ] || tail -n 15 "$work"/cluster/*.log "$work"/*.out >&2
    rm -rf "$work"
    exit "$status"
}

fail() {
    echo "FAIL: $*" >&2
    exit 1
}

# Appends the scan's arguments to a command. Their spaces and brackets must survive each engine.
with_scan() {
    "$@" "my scenes/two rooms [1].yaml" --grid x=0.5:7.5:0.5,y=0.5:3.5:0.5,z=1.5 \
        --vary model=physical,game --set 'sources.radio.position=[6, 3, 1.2]'
}

# submit TASKS OUT_DIR prints the job's id.
submit() {
    with_scan sbatch --parsable --array="$1" "$script" "$2"
}

# merge_after JOB OUT_DIR CSV
merge_after() {
    sbatch --quiet --dependency="afterok:$1" --kill-on-invalid-dep=yes \
        --wrap "\"\$THRUWALL\" merge '$2'/shard-*.csv -o '$3'"
    wait_until "the array and its merge" queue_is_empty
}

# expect_plain_bytes CSV WHAT
expect_plain_bytes() {
    cmp plain.csv "$1" || fail "$2 differs from one plain run"
    echo "ok: $2 gives the same $(wc -c <"$1") bytes as one plain run"
}

# expect_refusal WORDS SBATCH_ARGUMENT...
expect_refusal() {
    words=$1
    shift
    job=$(sbatch --parsable --output=refusal-%A.out "$@")
    wait_until "job $job" queue_is_empty
    grep -qF "$words" "refusal-$job.out" || fail "job $job did not say '$words'"
    scontrol show job "$job" | grep -q ExitCode=2:0 || fail "job $job did not exit with 2"
    echo "ok: refused with '$words'"
}

test_parallel() {
    mkdir parts
    seq "$shards" | with_scan parallel --quote --halt soon,fail=1 \
        "$THRUWALL" scan --shard "{}/$shards" --jobs 1 --resume -o "parts/shard-{}.csv" \
        >parallel.out 2>&1
    "$THRUWALL" merge parts/shard-*.csv -o parallel.csv >>parallel.out 2>&1
    expect_plain_bytes parallel.csv "GNU parallel"
}

test_array() {
    job=$(submit "1-$shards" "my shards [a]")
    merge_after "$job" "my shards [a]" array.csv
    expect_plain_bytes array.csv "a Slurm array"
}

# Tasks 1 to 3 look like a whole array of three. Task 1 is finished already.
test_rerun() {
    rm "my shards [a]"/shard-[23].csv*
    job=$(submit 1-3 "my shards [a]")
    merge_after "$job" "my shards [a]" rerun.csv
    expect_plain_bytes rerun.csv "a rerun of some tasks"
}

test_refusals() {
    expect_refusal "a scene are needed" --array=1 "$script" fresh
    expect_refusal "not a task of a job array" "$script" fresh booth
    expect_refusal "Set THRUWALL" --array=1 --export=THRUWALL=absent "$script" fresh booth
    expect_refusal "1-N with no gaps" --array=0-1 "$script" fresh booth
    expect_refusal "1-N with no gaps" --array=1,3 "$script" fresh booth
    expect_refusal "has shards 1 to $shards" --array=$((shards + 1)) "$script" "my shards [a]" booth
    [ ! -e fresh ] || fail "a refused job made its output folder"
}

work=$(mktemp -d)
trap clean_up EXIT
trap 'exit 1' HUP INT TERM
# munged insists that everyone can reach its socket.
chmod 755 "$work"
export HOME="$work"
cd "$work"

start_cluster "$work/cluster"
mkdir "my scenes"
cp "$here/../../scenes/two_rooms.yaml" "my scenes/two rooms [1].yaml"
with_scan "$THRUWALL" scan -o plain.csv >plain.out 2>&1

test_parallel
test_array
test_rerun
test_refusals
echo "PASS: $(sinfo --version), $(parallel --version | head -n 1)"
