# Simulates data.csv and stores glmmTMB's REML estimates for it in estimates.json.
# Run "Rscript fit.R" in this directory.
library(glmmTMB)
set.seed(11)
groups <- 24
n <- groups * 10
g <- rep(seq_len(groups), length.out = n)
x <- round(rnorm(n), 2)
u <- rnorm(groups, sd = 0.6)
slope <- 0.4 * u + rnorm(groups, sd = 0.4)
eta <- 0.7 + 0.5 * x + u[g]
mu <- exp(eta)
p <- plogis(eta)
kept <- rbinom(n, 1, 0.75)
amounts <- rpois(n, mu^0.5 / (0.5 * 1.5))
d <- data.frame(
  g, x,
  poisson = rpois(n, mu),
  negbinomial = rnbinom(n, mu = mu, size = 3),
  zip = kept * rpois(n, 2 * mu),
  zinb = kept * rnbinom(n, mu = 4 * mu, size = 4),
  beta = round(pmin(rbeta(n, 15 * p, 15 * (1 - p)), 0.9999), 4),
  tweedie = round(rgamma(n, amounts, scale = 0.5 * 1.5 * mu^0.5), 4),
  gamma = round(rgamma(n, 4, 4 / mu), 4),
  binomial = rbinom(n, 8, p),
  betabinomial = rbinom(n, 12, rbeta(n, 6 * p, 6 * (1 - p))),
  slopes = round(eta + slope[g] * x + rnorm(n, sd = 0.5), 3),
  poisson_slopes = rpois(n, 2 * exp(eta + slope[g] * x))
)
write.csv(d, "data.csv", row.names = FALSE, quote = FALSE)

fit <- function(response, family, zero = ~0, random = "(1 | g)") {
  m <- glmmTMB(as.formula(paste(response, "~ x +", random)), d, family, zero, REML = TRUE,
               control = glmmTMBControl(optCtrl = list(rel.tol = 1e-11, sing.tol = 1e-16)))
  stopifnot(m$sdr$pdHess, max(abs(m$sdr$gradient.fixed)) < 1e-3)
  covariance <- VarCorr(m)$cond$g
  sds <- attr(covariance, "stddev")
  estimates <- c(fixef(m)$cond, if (length(sds) == 1) c(g.sd = sds[[1]]) else c(
    "g.sd[(Intercept)]" = sds[[1]], "g.sd[x]" = sds[[2]], "g.cor[(Intercept),x]" = attr(covariance, "correlation")[1, 2]))
  switch(family$family,
    gaussian = estimates["obs.sd"] <- sigma(m),
    nbinom2 = , truncated_nbinom2 = estimates["obs.size"] <- sigma(m),
    beta = , betabinomial = estimates["obs.phi"] <- sigma(m),
    Gamma = estimates["obs.shape"] <- sigma(m)^-2,
    tweedie = estimates[c("obs.dispersion", "obs.power")] <- c(sigma(m), family_params(m)))
  if (length(fixef(m)$zi)) estimates["obs.zero"] <- plogis(fixef(m)$zi)
  paste0("{", paste(sprintf('"%s": %.7g', names(estimates), estimates), collapse = ", "), "}")
}
fits <- c(
  poisson = fit("poisson", poisson()),
  negbinomial = fit("negbinomial", nbinom2()),
  zip = fit("zip", poisson(), ~1),
  zinb = fit("zinb", nbinom2(), ~1),
  hurdle = fit("zinb", truncated_nbinom2(), ~1),
  beta = fit("beta", beta_family()),
  tweedie = fit("tweedie", tweedie()),
  gamma = fit("gamma", Gamma("log")),
  probit = fit("cbind(binomial, 8 - binomial)", binomial("probit")),
  cloglog = fit("cbind(binomial, 8 - binomial)", binomial("cloglog")),
  betabinomial = fit("cbind(betabinomial, 12 - betabinomial)", betabinomial()),
  slopes = fit("slopes", gaussian(), random = "(1 + x | g)"),
  poisson_slopes = fit("poisson_slopes", poisson(), random = "(1 + x | g)")
)
writeLines(c("{", paste(sprintf('  "%s": %s', names(fits), fits), collapse = ",\n"), "}"), "estimates.json")
