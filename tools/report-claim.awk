# One @claim or @score of a recipe, as rows of a Markdown table. tools/report.sh sets the variables:
#
#   directive, is_first   a table's first row brings its header
#   what, limit           the claim's name, and its largest error, as 0.1 or 2%
#   ours, reference       each is "FILE COLUMN [CONDITION...]"
#   value                 that of the reference, if it is a formula

function fault(message) {
    print "the claim '" what "': " message > "/dev/stderr"
    exit 2
}

function abs(x) {
    return x < 0 ? -x : x
}

function cell(name) {
    if (!(name in place))
        fault(file " has no column '" name "'")
    return cells[place[name]]
}

function holds(condition,    actual, operator, wanted) {
    if (!match(condition, /[!<>]?=/))
        fault("'" condition "' should be COLUMN=VALUE, or use !=, <= or >=")
    actual = cell(substr(condition, 1, RSTART - 1))
    operator = substr(condition, RSTART, RLENGTH)
    wanted = substr(condition, RSTART + RLENGTH)
    if (operator == "<=" || operator == ">=")
        return operator == "<=" ? actual + 0 <= wanted + 0 : actual + 0 >= wanted + 0
    return (actual "" == wanted) == (operator == "=")
}

# What tells a row from the others, and matches it with the reference's.
function key_of_row(    key) {
    key = ("id" in place) ? ", " cell("id") : ""
    if ("f_hz" in place)
        key = key ", " cell("f_hz") + 0 " Hz"
    if (("band_hz" in place) && cell("band_hz") != "")
        key = key ", " cell("band_hz") + 0 " Hz"
    return key
}

# Fills `mean` by key and `keys` in order, and gives their count. No value, or no path, is "none".
function load(selection, mean, keys,    words, count, header, line, i, key, text, rows, seen) {
    count = split(selection, words, " ")
    file = words[1]
    if ((getline header < file) <= 0)
        fault("cannot read " file)
    split("", place)
    for (i = split(header, cells, ","); i > 0; i--)
        place[cells[i]] = i
    while ((getline line < file) > 0) {
        if (line == header)
            continue
        gsub(/"[^"]*"/, "", line)
        split(line, cells, ",")
        for (i = 3; i <= count && holds(words[i]); i++)
            continue
        if (i <= count)
            continue
        key = key_of_row()
        text = cell(words[2])
        if (!rows[key]++)
            keys[++seen] = key
        if (text !~ /[0-9]/ || mean[key] == "none")
            mean[key] = "none"
        else
            mean[key] += (text - mean[key]) / rows[key]
    }
    close(file)
    if (!seen)
        fault("no row of '" selection "'")
    return seen
}

function expected_at(key) {
    if (value != "")
        return value + 0
    if (!(key in theirs))
        fault("the reference has no row" key)
    return theirs[key]
}

function error_at(key,    expected) {
    expected = expected_at(key)
    if (expected == "none" || mine[key] == "none")
        return expected == mine[key] ? 0 : "none"
    return is_relative ? 100 * (mine[key] / expected - 1) : mine[key] - expected
}

function shown(number, sign, decimals, unit,    text) {
    if (number == "none")
        return number
    text = sprintf("%" sign "." decimals "f", number)
    return (text ~ /[1-9]/ ? text : sprintf("%." decimals "f", 0)) unit
}

function shown_error(error, sign) {
    return is_relative ? shown(error, sign, 1, "%") : shown(error, sign, decimals)
}

function verdict(error) {
    return error != "none" && abs(error) <= limit + 0 ? "pass" : "**falls short**"
}

function print_claims(count,    i, key) {
    if (is_first)
        print "| Claim | Reference | Its value | thruwall | Error | Limit | Verdict |\n" \
              "|---|---|--:|--:|--:|--:|---|"
    for (i = 1; i <= count; i++) {
        key = my_keys[i]
        print "| " what (count > 1 ? key : "") " | " (i == 1 ? source : "the same") " | " \
              shown(expected_at(key), "", decimals) " | " shown(mine[key], "", decimals) " | " \
              shown_error(error_at(key), "+") " | " limit " | " verdict(error_at(key)) " |"
    }
}

function print_score(count,    i, error, squares, scored, worst, within) {
    if (is_first)
        print "| Claim | Reference | Rows | Within the limit | RMS | Worst | Limit | Verdict |\n" \
              "|---|---|--:|--:|--:|--:|--:|---|"
    for (i = 1; i <= count; i++) {
        error = error_at(my_keys[i])
        within += verdict(error) == "pass"
        if (error == "none")
            continue
        scored++
        squares += error ^ 2
        worst = abs(error) > worst ? abs(error) : worst
    }
    print "| " what " | " source " | " count " | " within " | " \
          shown_error(scored ? sqrt(squares / scored) : "none") " | " shown_error(worst) " | " \
          limit " | " verdict(within == count ? 0 : "none") " |"
}

BEGIN {
    if (limit !~ /^[0-9.]+%?$/)
        fault("write it as WHAT | OURS | REFERENCE | LIMIT")
    is_relative = limit ~ /%/
    decimals = is_relative ? 3 : limit + 0 == 0 ? 0 : limit + 0 <= 0.01 ? 4 : 2
    if (value == "") {
        load(reference, theirs, their_keys)
        split(reference, parts, " ")
        sub(/.*\//, "", parts[1])
        source = "`" parts[2] "` of `" parts[1] "`"
    } else {
        source = reference
        sub(/^= */, "", source)
        source = "`" source "`"
    }
    total = load(ours, mine, my_keys)
    if (directive == "@score")
        print_score(total)
    else
        print_claims(total)
}
