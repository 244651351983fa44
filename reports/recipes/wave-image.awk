# The exact loss over a rigid floor at z = 0, for each row of a file of pairs: the source and its
# image, |1 + (r / R) exp(-jk (R - r))|^2, averaged over each octave with pink weight.
BEGIN { FS = OFS = ","; print "db_125,db_250,db_500" }
NR > 1 {
    flat = ($4 - $1) ^ 2 + ($5 - $2) ^ 2
    direct = sqrt(flat + ($6 - $3) ^ 2)
    image = sqrt(flat + ($6 + $3) ^ 2)
    for (octave = 0; octave < 3; octave++) {
        energy = 0
        for (i = 0.5; i < 1000; i++) {
            k = 2 * atan2(0, -1) * 10 ^ (1.95 + 0.3 * (octave + i / 1000)) / 343
            energy += 1 + (direct / image) ^ 2 + 2 * direct / image * cos(k * (image - direct))
        }
        loss[octave] = -10 * log(energy / 1000) / log(10)
    }
    print loss[0], loss[1], loss[2]
}
