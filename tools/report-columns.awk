# Copies Markdown, less those columns of its tables that are empty in every row.

function print_table(    row, i, count, cells, line) {
    for (row = 1; row <= rows; row++) {
        count = split(table[row], cells, "|")
        line = "|"
        for (i = 2; i < count; i++)
            if (i in is_used)
                line = line cells[i] "|"
        gsub(/\001/, "|", line)
        print line
    }
    rows = 0
    split("", is_used)
}

/^\|/ {
    gsub(/\\\|/, "\\\001") # a bar within a cell
    table[++rows] = $0
    for (i = split($0, cells, "|"); rows > 2 && i > 0; i--)
        if (cells[i] ~ /[^ ]/)
            is_used[i] = 1
    next
}

{
    print_table()
    print
}

END { print_table() }
