# The tables snr and classic of the trial, with their 95% intervals.
set terminal svg size 960,330 font 'sans-serif,12' background '#ffffff' rounded noenhanced
set output 'reports/detector-scores.svg'
load 'reports/recipes/style.gp'
set xlabel 'SNR (dB)'
set xrange [-7.5:13.5]
set xtics 6
set style data yerrorlines
set multiplot layout 1,3

set yrange [0:1.03]
set title 'Share of the sounds found'
found = "using 'snr_db':(column('detected') / column('events')):'recall_low':'recall_high'"
plot 'snr.csv' @found linestyle 1 title 'whitened', 'classic.csv' @found linestyle 2 title 'classic'

set title 'Share of those with the side right'
side = "using 'snr_db':(column('side_correct') / column('detected')):'side_low':'side_high'"
plot 'snr.csv' @side linestyle 1 notitle, 'classic.csv' @side linestyle 2 notitle

set autoscale y
set style data linespoints
set title 'SI-SDR of the clip (dB)'
plot 'snr.csv' using 'snr_db':'si_sdr_db' linestyle 1 notitle, \
    'classic.csv' using 'snr_db':'si_sdr_db' linestyle 2 notitle, \
    'snr.csv' using 'snr_db':'raw_si_sdr_db' with lines linestyle 3 title 'not extracted'
unset multiplot
