# From a table of pairs, those of a walk from its first listener to the one numbered `last`, in
# steps of as near to 2 cm as will fit.
BEGIN { FS = OFS = ","; print "sx,sy,sz,rx,ry,rz" }
NR == 2 { split($0, first) }
NR == last + 1 {
    steps = int(sqrt(($4 - first[4])^2 + ($5 - first[5])^2 + ($6 - first[6])^2) / 0.02 + 0.5)
    for (i = 0; i <= steps; i++) {
        row = first[1] OFS first[2] OFS first[3]
        for (k = 4; k <= 6; k++)
            row = row OFS first[k] + ($k - first[k]) * i / steps
        print row
    }
}
