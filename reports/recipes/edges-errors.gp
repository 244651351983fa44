# The loss of `auto` against the wave equation's, in the tables and in the clutter.
set terminal svg size 760,400 font 'sans-serif,12' background '#ffffff' rounded noenhanced
set output 'reports/edges-errors.svg'
load 'reports/recipes/style.gp'
unset key
set size square
set xrange [-8:31]
set yrange [-8:31]
set xlabel 'The wave equation (dB)'
set ylabel 'auto (dB)'
set multiplot layout 1,2
set title 'Eleven tables'
plot x linestyle 3, 'tables_both.csv' using 'reference_db':'loss_db' linestyle 1 pointsize 0.25
set title 'Twenty scenes of clutter'
plot x linestyle 3, 'clutter_both.csv' using 'reference_db':'loss_db' linestyle 2 pointtype 7 pointsize 0.25
unset multiplot
