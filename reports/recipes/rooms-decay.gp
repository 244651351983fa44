# T30 of the eight responses, beside Eyring's time.
set terminal svg size 640,360 font 'sans-serif,12' background '#ffffff' rounded noenhanced
set output 'reports/rooms-decay.svg'
load 'reports/recipes/style.gp'
set logscale x 2
set xtics 125,2
set xlabel 'Band (Hz)'
set xrange [100:5000]
set yrange [0:0.55]
set ylabel 'T30 (s)'
plot 24*log(10)*50/(-343*85*log(0.8)) linestyle 3 title 'Eyring', \
    for [seed=1:8] sprintf('t30_%d.csv', seed) using 'band_hz':'t30_s' with points linestyle 1 \
    title (seed == 1 ? 'a response' : '')
