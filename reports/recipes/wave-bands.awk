# Turns a table with a column for each band, as loss_125_db or db_125, into a row for each band.
# A row's id is the file's name and its number there, so that tables of the same pairs match.
BEGIN { FS = OFS = ","; print "id,table,band_hz,loss_db" }
FNR == 1 {
    table = FILENAME
    gsub(/^.*\/|\.csv$/, "", table)
    split("", band)
    for (i = 1; i <= NF; i++)
        if ($i ~ /^(loss_[0-9]+_db|db_[0-9]+)$/) {
            band[i] = $i
            gsub(/[^0-9]/, "", band[i])
        }
    next
}
{
    for (i = 1; i <= NF; i++)
        if (i in band)
            print table "_" FNR - 1, table, band[i], $i
}
