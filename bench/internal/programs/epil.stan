data {
  int n, k, groups;
  array[n] int y, group;
  matrix[n, k] x;
}
parameters {
  vector[k] beta;
  real<lower=0> sd_subject, sd_row;
  vector[groups] z;
  vector[n] w;
}
model {
  beta ~ normal(0, 10);
  sd_subject ~ exponential(-log(0.01));
  sd_row ~ exponential(-log(0.01));
  z ~ std_normal();
  w ~ std_normal();
  vector[groups] effect = sd_subject * z;
  y ~ poisson_log_glm(x, effect[group] + sd_row * w, beta);
}
