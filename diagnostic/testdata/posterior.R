# Writes posterior.json: simulated chains, and their diagnostics by R's package posterior.
# Run it in this directory: Rscript posterior.R
library(posterior)
set.seed(1)
ar <- function(n, chains, rho) replicate(chains, as.numeric(arima.sim(list(ar = rho), n)))
cases <- list(
  correlated = ar(200, 4, 0.6),
  antithetic = ar(200, 2, -0.7),
  odd = ar(101, 3, 0.3),
  single = ar(150, 1, 0.5),
  apart = sweep(ar(600, 2, 0.9), 2, c(0, 6), "+"),
  spread = sweep(ar(100, 4, 0.2), 2, c(1, 1, 1, 4), "*"),
  heavy = matrix(rcauchy(400)^5, 100),
  ties = round(ar(151, 4, 0.5)),
  short = ar(9, 4, 0.1)
)
array <- function(v) paste0("[", paste(v, collapse = ","), "]")
rows <- sapply(names(cases), function(name) {
  text <- matrix(sprintf("%.5g", cases[[name]]), nrow(cases[[name]]))
  x <- matrix(as.numeric(text), nrow(text))
  want <- c(rhat = rhat(x), ess_bulk = ess_bulk(x), ess_tail = ess_tail(x), ess_mean = ess_mean(x),
            mcse_mean = mcse_mean(x), mcse_sd = mcse_sd(x), mcse_quantile(x, 0.25))
  sprintf('{"name":"%s",\n "want":{%s},\n "chains":%s}', name,
          paste(sprintf('"%s":%.15g', names(want), want), collapse = ","), array(apply(text, 2, array)))
})
writeLines(c("[", paste(rows, collapse = ",\n"), "]"), "posterior.json")
