# The RMS difference of two outputs of wave-bands.awk, capped at 30 dB, for each table and for all.
# Each row of the first must be in the second. If `both` names a file, the pairs of losses go there.
function capped(db) { return db < 30 ? db : 30 }
BEGIN { FS = OFS = ","; if (both) print "reference_db,loss_db" > both }
FNR == 1 { next }
NR == FNR { reference[$1, $3] = capped($4); unmatched++; next }
($1, $3) in reference && $4 != "" {
    unmatched--
    if (!($2 in count))
        tables[++table_count] = $2
    square = (capped($4) - reference[$1, $3])^2
    squares[$2] += square; count[$2]++
    squares["all"] += square; count["all"]++
    if (both) print reference[$1, $3], capped($4) > both
}
END {
    if (unmatched) {
        print unmatched " rows have no loss to compare" > "/dev/stderr"
        exit 1
    }
    print "id,rms_db"
    tables[0] = "all"
    for (i = 0; i <= table_count; i++)
        print tables[i], sqrt(squares[tables[i]] / count[tables[i]])
}
