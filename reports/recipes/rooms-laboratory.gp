# The virtual laboratory's table of bands, on the wall's placard.
set terminal svg size 640,360 font 'sans-serif,12' background '#ffffff' rounded noenhanced
set output 'reports/rooms-laboratory.svg'
load 'reports/recipes/style.gp'
set logscale x 2
set xtics 125,2
set xlabel 'Band (Hz)'
set xrange [85:5900]
set ylabel 'Loss (dB)'
plot 'placard.csv' using 'band_hz':'loss_db' with lines linestyle 3 title 'placard', \
    'bands.csv' using 'band_hz':'r_db' with points linestyle 1 title "R', from the audio"
