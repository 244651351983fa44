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
    [[ -f $file ]] || fail "'$fault': there is no $file; name the file that has its text"
    local source
    source=$(< "$file")
    [[ $source == *"$text"* ]] || fail "'$fault': $file no longer has '$text'; bring it up to date"
    [[ ${source#*"$text"} != *"$text"* ]] || fail "'$fault': $file has '$text' twice; lengthen it"
}

make_for_suite() {
    make "$1" BUILD=build ASSERTIONS=on LDFLAGS=-s SUITE="$suite" TEST= > log 2>&1
}

build() {
    make_for_suite suite-programs || {
        cat log >&2
        fail "$1 does not build"
    }
}

# A suite that fails anyway would seem to catch every fault.
check_suites() {
    for suite in $(printf '%s\n' "${rows[@]}" | cut -f 5 | sort -u); do
        build "the suite $suite"
        make_for_suite run-suites || {
            cat log >&2
            fail "the suite $suite fails with no fault put in"
        }
    done
}

# Sets `catcher` to the first test that fails an assertion. A crash proves nothing about the physics.
try_fault() {
    local source
    source=$(< "$file")
    printf '%s\n' "${source/"$text"/"$replacement"}" > "$file"
    build "'$fault'"
    make_for_suite run-suites || true
    catcher=$(awk -F : '$3 == "F" { print $4; exit }' log)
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
