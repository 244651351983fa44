% EDtoolbox's side of tests/bench/bench_btm.c. Reads the cases of wedges.txt, writes each one's
% pressure to answers.txt, and prints the CPU seconds that a case takes.
addpath(genpath(getenv('EDTOOLBOX_DIR')));
speed_m_s = 343.5;
cases = load('wedges.txt');
pressures = zeros(rows(cases), 1);
least_s = inf;
for pass = 1:3
  start_s = cputime;
  for i = 1:rows(cases)
    c = cases(i, :);
    pressures(i) = EDwedge1st_fd(speed_m_s, c(9), 2 * pi - c(8), c(1), c(2), c(3), c(4), c(5), ...
                                 c(6), [0 c(7)], 'New', 0, [1 1]);
  end
  least_s = min(least_s, cputime - start_s);
end
dlmwrite('answers.txt', [real(pressures) imag(pressures)], ' ');
printf('%g\n', least_s / rows(cases));
