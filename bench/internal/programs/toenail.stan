data {
  int n, k, groups;
  array[n] int y, group;
  matrix[n, k] x;
}
parameters {
  vector[k] beta;
  real<lower=0> sd_patient;
  vector[groups] z;
}
model {
  beta ~ normal(0, 10);
  sd_patient ~ exponential(-log(0.01) / 10);
  z ~ std_normal();
  vector[groups] effect = sd_patient * z;
  y ~ bernoulli_logit_glm(x, effect[group], beta);
}
