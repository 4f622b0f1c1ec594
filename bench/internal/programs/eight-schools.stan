data {
  int n;
  vector[n] y, sigma;
}
parameters {
  real beta;
  real<lower=0> sd_school;
  vector[n] z;
}
model {
  beta ~ normal(0, 5);
  sd_school ~ normal(0, 5);
  z ~ std_normal();
  y ~ normal(beta + sd_school * z, sigma);
}
