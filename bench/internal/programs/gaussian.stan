data {
  int n;
  vector[n] scales;
  real rho;
}
parameters {
  vector[n] x;
}
model {
  vector[n] u = x ./ scales;
  u[1] ~ std_normal();
  u[2:n] ~ normal(rho * u[1:n - 1], sqrt(1 - square(rho)));
}
