# Writes draws of eight rows' log densities, and what the package loo makes of them. Run it in this directory.
set.seed(1)
y <- c(-0.3, 0.1, 0.8, -1.2, 0.4, 1.6, -0.7, 6.5)
draws <- 1000
sigma <- sqrt(sum((y - mean(y))^2) / rchisq(draws, length(y) - 1))
mu <- rnorm(draws, mean(y), sigma / sqrt(length(y)))
log_lik <- round(sapply(y, dnorm, mu, sigma, log = TRUE), 4)
write.table(t(log_lik), "draws.txt", row.names = FALSE, col.names = FALSE)

psis <- suppressWarnings(loo::loo(log_lik, r_eff = rep(1, length(y))))
waic <- suppressWarnings(loo::waic(log_lik))
expected <- list(
  psis = psis$pointwise[, "elpd_loo"], k = psis$diagnostics$pareto_k, waic = waic$pointwise[, "elpd_waic"],
  totals = c(psis$estimates["elpd_loo", ], psis$estimates["p_loo", 1], waic$estimates["elpd_waic", ], waic$estimates["p_waic", 1]),
  stack = loo::stacking_weights(cbind(psis$pointwise[, "elpd_loo"], dnorm(y, 0.8, 0.6, log = TRUE), dnorm(y, -0.5, 0.6, log = TRUE)), optim_control = list(reltol = 1e-14)),
  high = dnorm(y, 0.8, 0.6, log = TRUE), low = dnorm(y, -0.5, 0.6, log = TRUE)
)
writeLines(sapply(expected, function(x) paste(format(as.numeric(x), digits = 15), collapse = " ")), "loo.txt")
