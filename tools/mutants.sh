#!/usr/bin/env bash
# Puts each fault of a table into a copy of the tree in turn, and fails unless its suite then fails.
# Run it from the root of the source tree. WORD picks the rows that hold it.
#
#   tools/mutants.sh TABLE [WORD]
set -euo pipefail

if [[ $# -lt 1 || $# -gt 2 ]]; then
    echo "usage: $0 TABLE [WORD]" >&2
    exit 2
fi
table=$1 word=${2:-}
mapfile -t rows < <(grep -v -e '^#' -e '^$' "$table" | grep -F -e "$word")

fail() {
    echo "$table: $*" >&2
    exit 1
}

read_row() {
    IFS=$'\t' read -r fault file text replacement suite <<< "$1"
}

check_row() {
    [[ $suite ]] || fail "'$fault' needs five fields, with tabs between them"
    [[ -f $file ]] || fail "'$fault': there is no $file; name the file that now has its text"
    local source
    source=$(< "$file")
    [[ $source == *"$text"* ]] || fail "'$fault': $file no longer has '$text'; bring it up to date"
    [[ ${source#*"$text"} != *"$text"* ]] || fail "'$fault': $file has '$text' twice; lengthen it"
}

build() {
    make BUILD=build LDFLAGS=-s build/run-tests build/thruwall > log 2>&1 || {
        cat log >&2
        fail "$1 does not build"
    }
}

# A suite that fails anyway would seem to catch every fault.
check_suites() {
    for suite in $(printf '%s\n' "${rows[@]}" | cut -f 5 | sort -u); do
        build/run-tests "$suite" > log 2>&1 || {
            cat log >&2
            fail "the suite $suite fails, or has no tests, with no fault put in"
        }
    done
}

# Sets `catcher` to the first test that fails an assertion. A crash proves nothing about the physics.
try_fault() {
    local source
    source=$(< "$file")
    printf '%s\n' "${source/"$text"/"$replacement"}" > "$file"
    build "'$fault'"
    build/run-tests "$suite" > log 2>&1 || true
    catcher=$(awk -F : '$3 == "F" { print $5; exit }' log)
    printf '%s\n' "$source" > "$file"
}

[[ ${#rows[@]} -gt 0 ]] || fail "no row holds '$word'"
for row in "${rows[@]}"; do
    read_row "$row"
    check_row
done

copy=$(mktemp -d)
trap 'rm -rf "$copy"' EXIT
tar -c --exclude ./.git --exclude ./build . | tar -x -C "$copy"
cd "$copy"
export CK_VERBOSITY=normal
build "the tree"
check_suites

caught=0
for row in "${rows[@]}"; do
    read_row "$row"
    try_fault
    if [[ $catcher ]]; then
        echo "caught    $fault, by $catcher"
        caught=$((caught + 1))
    else
        echo "SURVIVED  $fault, in $suite"
    fi
done
echo "$caught of ${#rows[@]} faults caught"
[[ $caught -eq ${#rows[@]} ]]
