data {
  int n, edges;
  array[n] int y;
  vector[n] log_expected;
  array[edges] int from, to;
  real typical_variance;
}
parameters {
  real beta;
  real<lower=0> sd_region;
  real<lower=0, upper=1> phi;
  vector[n] z;
  sum_to_zero_vector[n] w;
}
model {
  beta ~ normal(0, 10);
  sd_region ~ exponential(-log(0.01));
  z ~ std_normal();
  target += -0.5 * dot_self(w[from] - w[to]);
  y ~ poisson_log(log_expected + beta + (sd_region * sqrt(1 - phi)) * z
                  + (sd_region * sqrt(phi / typical_variance)) * w);
}
