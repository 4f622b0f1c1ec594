data {
  int n, k, groups;
  vector[n] time, status;
  array[n] int group;
  matrix[n, k] x;
}
transformed data {
  vector[n] log_time = log(time);
  real events = sum(status);
}
parameters {
  vector[k] beta;
  real<lower=0> sd_id, shape;
  vector[groups] z;
}
model {
  beta ~ normal(0, 10);
  sd_id ~ exponential(-log(0.01));
  shape ~ lognormal(0, 0.5);
  z ~ std_normal();
  vector[groups] effect = sd_id * z;
  vector[n] log_cumulative = x * beta + effect[group] + shape * log_time;
  target += events * log(shape) + dot_product(status, log_cumulative) - sum(exp(log_cumulative));
}
