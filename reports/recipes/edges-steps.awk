# The steps between neighbouring listeners in an output of wave-bands.awk, capped at 30 dB.
BEGIN { FS = OFS = "," }
NR == 1 { next }
{
    if ($1 != id) {
        is_step = $2 == table
        steps += is_step
        has_jumped = 0
        id = $1; table = $2
    }
    db = $4 < 30 ? $4 : 30
    change = is_step ? sqrt((db - before[$3])^2) : 0
    before[$3] = db
    if (change >= 1 && !has_jumped++)
        jumps++
    if (change > largest)
        largest = change
}
END { print "smooth_percent,largest_db"; print 100 * (1 - jumps / steps), largest }
