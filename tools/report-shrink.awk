# Makes gnuplot's SVG smaller, and draws the same: no indents, empty groups or repeated attributes.

function flush() {
    printf "%s", held
    held = ""
}

{
    sub(/^[ \t]+/, "")
    gsub(/ = '/, "='")
    gsub(/rgb\( +/, "rgb(")
    if (!/<text|<tspan/) {
        gsub(/, +/, ",")
        gsub(/  +/, " ")
    }
}

# Nearly every group says this, so the outermost says it for all.
sub(/<g id="gnuplot_canvas"/, "& stroke-linecap=\"round\" stroke-linejoin=\"round\"") {
    print
    next
}

{
    sub(/ stroke-linecap="round" stroke-linejoin="round"/, "")
    sub(/ color="black"/, "")
    sub(/ class="gridline"/, "")
    sub(/ text-anchor="start"/, "")
}

# A colour bar is 128 of these.
/^<polygon fill='rgb\([0-9,]*\)' points='[-0-9., ]*'\/>$/ {
    split($0, quoted, "'")
    if (split(quoted[4], at, /[ ,]/) == 9 && at[1] == at[7] && at[2] == at[4] && at[3] == at[5] &&
        at[6] == at[8] && split(quoted[2], rgb, /[(,)]/))
        $0 = sprintf("<path fill='#%02x%02x%02x' d='M%g %gH%gV%gH%gz'/>", rgb[2], rgb[3], rgb[4],
                     at[1], at[2], at[3], at[6], at[1])
}

!NF { next }
held && /^<\/g>$/ { held = ""; next }
{ flush() }
/^<g [^<>]*>$/ { held = $0; next }
{ print }
