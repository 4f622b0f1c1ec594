data {
  int n;
  array[n] int y;
}
parameters {
  real<lower=0> sd_f;
  real<lower=0, upper=1> rho;
  real<lower=0> sd_u;
  vector[n] z, w;
}
model {
  real log_rest = log1m(square(rho));
  real dist = sqrt(-log_rest);
  target += log(0.1) / sqrt(-log1m(0.49)) * dist + log(rho / dist) - log_rest;
  sd_f ~ exponential(-log(0.01));
  sd_u ~ exponential(-log(0.01));
  z ~ std_normal();
  w ~ std_normal();
  vector[n] f = sd_f * z;
  f[1] *= exp(-0.5 * log_rest);
  for (t in 2:n) f[t] += rho * f[t - 1];
  y ~ poisson_log(f + sd_u * w);
}
