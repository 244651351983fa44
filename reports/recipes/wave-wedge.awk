# Pairs at the corner of reference/wave/corner.yaml, as cases for `compare wedge` in the octaves from
# 125 Hz to 1 kHz. Air fills the angles from the x axis round to the negative y axis.
function degrees(x, y) { return (atan2(y, x) * 45 / atan2(1, 1) + 360) % 360 }
BEGIN { FS = OFS = ","; print "id,r_s,theta_s_deg,z_s,r_r,theta_r_deg,z_r,z1,z2,open_angle_deg,band_hz" }
NR > 1 {
    for (hz = 125; hz <= 1000; hz *= 2)
        print "corner_" NR - 1, sqrt($1 ^ 2 + $2 ^ 2), degrees($1, $2), $3,
              sqrt($4 ^ 2 + $5 ^ 2), degrees($4, $5), $6, "-inf,inf,270", hz
}
