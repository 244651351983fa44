# What the reports' own plots share.
set datafile separator comma
set datafile columnheaders
set border 3 linecolor rgb '#777777'
set tics nomirror out scale 0.4,0
set grid linetype 1 linecolor rgb '#e6e6e6'
set key bottom right
set style line 1 linecolor rgb '#0072b2' linewidth 2 pointtype 7 pointsize 0.7
set style line 2 linecolor rgb '#d55e00' linewidth 2 pointtype 5 pointsize 0.7
set style line 3 linecolor rgb '#8a8f98' linewidth 1.5 dashtype (4,5)
