#!/usr/bin/env bash
# Writes reports/NAME.md from reports/recipes/NAME.txt, or tells whether it is stale.
# docs/developing.md describes a recipe. Run it from the root of the source tree.
#
#   tools/report.sh write|check THRUWALL NAME
set -euo pipefail
shopt -s nullglob inherit_errexit
export LC_ALL=C

if [[ $# -ne 3 || ! $1 =~ ^(write|check)$ ]]; then
    echo "usage: $0 write|check THRUWALL NAME" >&2
    exit 2
fi
action=$1 name=$3 root=$PWD
thruwall=$(realpath "$2") tools=$(dirname "$(realpath "$0")")
recipe=reports/recipes/$name.txt page=reports/$name.md numbers=reports/numbers/$name

fault() {
    echo "$recipe: $1" >&2
    exit 2
}

# A recipe runs in a copy of what it may read, so that its audio and tables litter nothing.
enter_scratch() {
    scratch=$(mktemp -d)
    trap 'rm -rf "$scratch"' EXIT
    mkdir -p "$scratch/$numbers" "$scratch/bin"
    ln -s "$thruwall" "$scratch/bin/thruwall"
    cp -R reports/recipes "$scratch/reports"
    [[ ! -d reference ]] || cp -R reference "$scratch"
    cd "$scratch"
    PATH=$scratch/bin:$PATH
    : > "$numbers/claims.txt"
}

# A report may show a verdict that fails, which is exit status 1.
markdown_of() {
    { thruwall "$@" --format markdown || [[ $? -eq 1 ]]; } | awk -f "$tools/report-columns.awk"
}

# Shows a command with its output, and records it as a golden. A check has that golden already.
# Either way its tables are left as TABLE.csv.
show_command() {
    local directive=$1 golden=$((++goldens))
    shift
    if [[ $action == write ]]; then
        printf '%s\n' '```sh' "thruwall $*" '```'
        case $directive in
        @run) echo && markdown_of "$@" ;;
        @table) echo && markdown_of "$@" | grep '^|' ;;
        @plot) markdown_of "$@" > /dev/null ;;
        esac
        thruwall golden add "$numbers" $golden --tolerance 0.002 -- "$@" > /dev/null
    fi
    awk '/^\[.*\]$/ { file = substr($0, 2, length($0) - 2) ".csv"; next }
         file && NF { print > file }' "$numbers/$golden.golden"
}

run_script() {
    local messages
    printf '%s\n' '```sh' "$1\`\`\`"
    messages=$(bash -euo pipefail -c "$1" 2>&1 > /dev/null) || fault "$messages"
}

# WHAT | OURS | REFERENCE | LIMIT. A reference that starts with = is a formula.
show_claim() {
    local directive=$1 is_first=$2 what ours reference limit value=
    IFS='|' read -r what ours reference limit <<< "${3// | /|}"
    if [[ $reference == =* ]]; then
        value=$(awk "function lg(x) { return log(x) / log(10) }
                     BEGIN { pi = atan2(0, -1); printf \"%.10g\", (${reference#=}) }")
    fi
    awk -v directive="$directive" -v is_first="$is_first" -v what="$what" -v ours="$ours" \
        -v reference="$reference" -v value="$value" -v limit="$limit" \
        -f "$tools/report-claim.awk" | tee -a "$numbers/claims.txt"
}

# Copies the recipe, with each directive's output in its place.
expand_recipe() {
    local line words directive previous='' script='' goldens=0
    while IFS= read -r -u 3 line || [[ $line ]]; do
        read -ra words <<< "$line"
        directive=${words[0]:-}
        if [[ $script && $directive != @sh ]]; then
            run_script "$script"
            script=
        fi
        case $line in
        '@sh '*) script+=${line#@sh }$'\n' ;;
        '@run '* | '@table '* | '@plot '*) show_command "${words[@]}" ;;
        '@claim '* | '@score '*)
            show_claim "$directive" "$([[ $directive == "$previous" ]] || echo 1)" "${line#* }"
            ;;
        '@gnuplot '*) [[ $action == check ]] || gnuplot -d "reports/recipes/${words[1]}" ;;
        @*) fault "unknown directive '$directive' (choose from @run, @table, @plot, @sh, @claim, \
@score, @gnuplot)" ;;
        *) printf '%s\n' "$line" ;;
        esac
        previous=$directive
    done 3< "$recipe"
    [[ ! $script ]] || run_script "$script"
}

# All that a page was made from, and the page itself. Plots are left out, as gnuplot shapes them.
sums() {
    sha256sum "reports/recipes/$name"[.-]* "$page" "$numbers"/*.golden "$numbers"/*.txt
}

write() {
    local cpu plot
    enter_scratch
    expand_recipe > "$page"
    cpu=$(sed -n '/^model name/{s/.*: //p;q}' /proc/cpuinfo)
    printf '\n---\n%s\n' "Written by \`make reports\` from [its recipe](recipes/$name.txt). \
Any timings are from this CPU: ${cpu:-$(uname -m)}." >> "$page"
    for plot in reports/*.svg; do
        awk -f "$tools/report-shrink.awk" "$plot" > "$root/$plot"
        echo "$plot"
    done > "$numbers/plots.txt"
    sums > "$numbers/SHA256SUMS"
    rm -rf "${root:?}/$numbers"
    cp -R --parents "$page" "$numbers" "$root"
    echo "wrote $page"
}

stale() {
    echo "$page is stale: $1; run \`make reports REPORTS=$name\` and commit reports/" >&2
    exit 1
}

# Prints the claims that differ, in a word or by more than one in a number's last digit.
compare_claims() {
    awk -F ' *[|] *' -v before="$1" '
        function differs(was, now) {
            if (was !~ /^[-+]?[0-9]+\.[0-9]+%?$/ || now !~ /[0-9]/)
                return was != now
            sub(/%/, "", was)
            return (was - now) ^ 2 > (1.5 / 10 ^ (length(was) - index(was, "."))) ^ 2
        }
        {
            if ((getline old < before) <= 0)
                old = ""
            split(old, cells)
            for (i = 1; i <= NF; i++)
                if (differs(cells[i], $i)) {
                    print "was " old "\nnow " $0
                    moved = 1
                    break
                }
        }
        END { exit moved || (getline old < before) > 0 }' "$2"
}

check() {
    local changes plot golden
    [[ -f $page && -f $numbers/SHA256SUMS ]] || stale "it has not been written"
    sums | cmp -s - "$numbers/SHA256SUMS" || stale "it, its recipe or its goldens were edited"
    while read -r plot; do
        [[ -s $plot ]] || stale "$plot is missing"
    done < "$numbers/plots.txt"
    enter_scratch
    for golden in "$root/$numbers"/*.golden; do
        cp "$golden" "$numbers"
    done
    expand_recipe > /dev/null
    compare_claims "$root/$numbers/claims.txt" "$numbers/claims.txt" || stale "its claims have moved"
    if [[ ${golden:-} ]] && ! changes=$(thruwall golden check "$numbers"); then
        echo "$changes"
        stale "its numbers have moved"
    fi
    echo "$page is up to date"
}

case $action in
write) write ;;
check) check ;;
esac
