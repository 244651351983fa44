#!/bin/sh
# One thruwall scan as a Slurm job array. Task K of N writes OUT_DIR/shard-K.csv.
#
#   sbatch --array=1-N scan.sbatch OUT_DIR SCENE [scan options]
#   thruwall merge OUT_DIR/shard-*.csv -o scan.csv
#
# To finish tasks that failed or ran out of time, submit the same line with only those tasks,
# as in --array=3,7. Each goes on from where it stopped.
#
# THRUWALL names the binary, if it is not `thruwall` on the PATH. Options given to sbatch, such as
# --time, --partition and --cpus-per-task, override the lines below.
#
#SBATCH --job-name=thruwall-scan
#SBATCH --ntasks=1
#SBATCH --cpus-per-task=1
#SBATCH --requeue
#SBATCH --open-mode=append
set -eu

usage="sbatch --array=1-N scan.sbatch OUT_DIR SCENE [scan options]"
thruwall=${THRUWALL:-thruwall}

refuse() {
    printf 'scan.sbatch: %s\n' "$*" >&2
    exit 2
}

[ $# -ge 2 ] || refuse "an output folder and a scene are needed. Run: $usage"
[ -n "${SLURM_ARRAY_TASK_ID:-}" ] || refuse "this is not a task of a job array. Run: $usage"
command -v "$thruwall" >/dev/null ||
    refuse "there is no '$thruwall' on $(uname -n). Set THRUWALL to the path of the binary."

task=$SLURM_ARRAY_TASK_ID
lowest_task=${SLURM_ARRAY_TASK_MIN:?}
highest_task=${SLURM_ARRAY_TASK_MAX:?}
task_count=${SLURM_ARRAY_TASK_COUNT:?}
out_dir=$1
shift

# Slurm knows only the tasks of this submission, and a rerun has fewer than the scan has shards.
# So the first submission, which must be whole, leaves N beside the shards.
count_file=$out_dir/shard-count
if [ ! -e "$count_file" ]; then
    if [ "$lowest_task" -ne 1 ] || [ "$highest_task" -ne "$task_count" ]; then
        refuse "'$out_dir' holds no scan yet, so the array must be 1-N with no gaps. Run: $usage"
    fi
    # Tasks start together. The rename keeps one from reading what another has half written.
    draft=$count_file.$SLURM_JOB_ID
    mkdir -p -- "$out_dir"
    echo "$task_count" >"$draft"
    mv -f -- "$draft" "$count_file"
fi

count=$(cat -- "$count_file")
case $count in
'' | *[!0-9]*) refuse "'$count_file' is damaged. Write the number of shards in it." ;;
esac

# Every task checks the whole array, so that a wrong submission does nothing rather than a part.
if [ "$lowest_task" -lt 1 ] || [ "$highest_task" -gt "$count" ]; then
    refuse "the scan in '$out_dir' has shards 1 to $count. Submit only those, or use a new folder."
fi

# --resume starts afresh if there is nothing to resume, and leaves a finished shard alone.
exec "$thruwall" scan "$@" --shard "$task/$count" --resume -o "$out_dir/shard-$task.csv"
