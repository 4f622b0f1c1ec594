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
  real w; // the first value is centred: otherwise it and beta make a funnel as rho nears 1
  vector[n - 1] z;
}
model {
  real log_rest = log1m(square(rho));
  real dist = sqrt(-log_rest);
  target += log(0.5) / sqrt(-log1m(0.81)) * dist + log(rho / dist) - log_rest;
  beta ~ normal(0, 10);
  sd_t ~ exponential(-log(0.01));
  z ~ std_normal();
  w ~ normal(beta, sd_t * exp(-0.5 * log_rest));
  vector[n] h = append_row(w, (1 - rho) * beta + sd_t * z);
  for (t in 2:n) h[t] += rho * h[t - 1];
  target += -0.5 * (sum(h) + dot_product(squares, exp(-h)));
}
