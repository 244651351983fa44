#!/usr/bin/env bash
# Writes reports/NAME.md from reports/recipes/NAME.txt, or tells whether it is stale.
# docs/developing.md describes a recipe. Run it from the root of the source tree.
#
#   tools/report.sh write|check THRUWALL NAME
set -euo pipefail

if [[ $# -ne 3 || ! $1 =~ ^(write|check)$ ]]; then
    echo "usage: $0 write|check THRUWALL NAME" >&2
    exit 2
fi
action=$1 thruwall=$2 name=$3
recipe=reports/recipes/$name.txt page=reports/$name.md numbers=reports/numbers/$name

# A report may show a verdict that fails, which is exit status 1.
run() {
    "$thruwall" "$@" --format markdown || [[ $? -eq 1 ]]
}

# Copies the recipe, with each command's output in its place, and records a golden of each.
expand_recipe() {
    local goldens=$1 line words count=0
    while IFS= read -r -u 3 line || [[ $line ]]; do
        if [[ $line != @* ]]; then
            printf '%s\n' "$line"
            continue
        fi
        read -ra words <<< "$line"
        printf '%s\n' '```sh' "thruwall ${words[*]:1}" '```' ''
        case ${words[0]} in
        @run) run "${words[@]:1}" ;;
        @table) run "${words[@]:1}" | grep '^|' ;;
        *)
            echo "$recipe: unknown directive '${words[0]}' (choose from @run, @table)" >&2
            return 2
            ;;
        esac
        "$thruwall" golden add "$goldens" $((++count)) -- "${words[@]:1}" > /dev/null
    done 3< "$recipe"
}

# All that a page was made from, and the page itself. Plots are left out, as gnuplot shapes them.
sums() {
    sha256sum "$recipe" "$page" "$numbers"/*.golden
}

write() {
    local cpu
    mkdir -p reports/numbers
    # Beside its final place, so that the goldens' relative paths hold after the move.
    draft=$(mktemp -d "$numbers.XXXXXX")
    trap 'rm -rf "$draft"' EXIT
    expand_recipe "$draft" > "$draft/page"
    cpu=$(sed -n '/^model name/{s/.*: //p;q}' /proc/cpuinfo)
    printf '\n---\n%s\n' "Written by \`make reports\` from [its recipe](recipes/$name.txt). \
Any timings are from this CPU: ${cpu:-$(uname -m)}." >> "$draft/page"
    mv "$draft/page" "$page"
    rm -rf "$numbers"
    mkdir "$numbers"
    mv "$draft"/*.golden "$numbers"
    sums > "$numbers/SHA256SUMS"
    echo "wrote $page"
}

stale() {
    echo "$page is stale: $1; run \`make reports REPORTS=$name\` and commit reports/" >&2
    exit 1
}

check() {
    local changes plot
    [[ -f $page && -f $numbers/SHA256SUMS ]] || stale "it has not been written"
    sums | cmp -s - "$numbers/SHA256SUMS" || stale "it, its recipe or its goldens were edited"
    while read -r plot; do
        [[ -s $plot ]] || stale "$plot is missing"
    done < <(sed -n 's/^@.* --plot[ =]\([^ ]*\).*/\1/p' "$recipe")
    if ! changes=$("$thruwall" golden check "$numbers"); then
        echo "$changes"
        stale "its numbers have moved"
    fi
    echo "$page is up to date"
}

case $action in
write) write ;;
check) check ;;
esac
