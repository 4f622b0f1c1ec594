data {
  int n, k;
  array[n] int y;
  matrix[n, k] x;
}
parameters {
  vector[k] beta;
}
model {
  beta ~ normal(0, 10);
  y ~ bernoulli_logit_glm(x, 0, beta);
}
