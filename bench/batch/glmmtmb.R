# Reads series from standard input. Prints the CPU seconds for one, and then each one's forecast means.
suppressWarnings(suppressMessages(library(glmmTMB)))
trend <- commandArgs(TRUE)[1]
days <- as.integer(commandArgs(TRUE)[2])
data <- within(read.csv(file("stdin")), {
  weekday <- factor(t %% 7)
  week <- factor(t %/% 7)
  angle <- 2 * pi * t / 365.25
  known <- as.numeric(t < days)
  all <- factor(1)
})

forecast <- function(series) {
  model <- units ~ I(t / 730) + weekday + cos(angle) + sin(angle) + cos(2 * angle) + sin(2 * angle)
  if (any(series$promotion > 0)) model <- update(model, ~ . + promotion) # a column of zeros has no estimate
  if (trend == "ar1") { # future weeks must be levels of the fit, so their rows stay in it without weight
    fit <- glmmTMB(update(model, ~ . + ar1(week + 0 | all)), series, family = nbinom2, weights = known)
  } else {
    fit <- glmmTMB(model, series[series$known == 1, ], family = nbinom2)
  }
  predict(fit, series[series$known == 0, ], type = "response", se.fit = TRUE)$fit
}

all <- split(data, data$series)
invisible(suppressWarnings(forecast(all[[1]])))
used <- system.time(means <- suppressWarnings(lapply(all, forecast)))
cat((used[[1]] + used[[2]]) / length(all), unlist(means), "\n")
