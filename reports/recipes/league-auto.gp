# The loss over one grid, by the wave solver and by both ways of finding paths.
set terminal svg size 960,320 font 'sans-serif,12' background '#ffffff' rounded noenhanced
set output 'reports/league-auto.svg'
load 'reports/recipes/style.gp'
unset key
unset grid
set size ratio -1
set xrange [0.45:7.05]
set yrange [0:5.3]
set cbrange [-5:35]
set palette defined (0 '#fde725', 1 '#5ec962', 2 '#21918c', 3 '#3b528b', 4 '#440154')
set xlabel 'x (m)'
set ylabel 'y (m)'
set cblabel 'Loss at 500 Hz (dB)'
wall = "front fillcolor rgb '#ffffff' fillstyle solid 1 noborder"
set object 1 rectangle from 3.2,0 to 3.35,0.8 @wall
set object 2 rectangle from 3.2,1.7 to 3.35,5.3 @wall
set object 3 rectangle from 3.35,2.6 to 5.2,2.8 @wall
set object 4 rectangle from 6.1,2.6 to 7.05,2.8 @wall
set label 'source' at 1.2,2.4 front point pointtype 7 offset 0.5,0.5
loss(text) = text eq '' ? 35 : text + 0
set multiplot layout 1,3 margins 0.06,0.91,0.21,0.92 spacing 0.03
do for [map in 'wave auto declared'] {
    set title map
    if (map eq 'declared') { set colorbox } else { unset colorbox }
    plot 'map_'.map.'.csv' using 'x':'y':(loss(strcol('loss_500_db'))) with image
    unset ylabel
}
unset multiplot
