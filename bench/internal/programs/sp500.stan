data {
  int n;
  vector[n] y;
}
transformed data {
  vector[n] squares = square(y);
}
parameters {
  real beta;
  real<lower=0> sd_t;
  real<lower=0, upper=1> rho;
  vector[n] z;
}
model {
  real log_rest = log1m(square(rho));
  real dist = sqrt(-log_rest);
  target += log(0.5) / sqrt(-log1m(0.81)) * dist + log(rho / dist) - log_rest;
  beta ~ normal(0, 10);
  sd_t ~ exponential(-log(0.01));
  z ~ std_normal();
  vector[n] h = sd_t * z;
  h[1] *= exp(-0.5 * log_rest);
  for (t in 2:n) h[t] += rho * h[t - 1];
  h += beta;
  target += -0.5 * (sum(h) + dot_product(squares, exp(-h)));
}
