# Writes uses.csv, a small unbalanced sample, and results.csv, what estimatr and clubSandwich find
# in it. To write both again, run `Rscript make.R` in this folder.
# The stored results are from R 4.2.2, estimatr 1.0.0 and clubSandwich 0.5.8.

set.seed(11)
sizes <- c(3, 24, 5, 9, 2, 15, 4, 7, 31, 3, 6, 11, 2, 8)
speaker <- rep(seq_along(sizes), sizes)
n <- length(speaker)
uses <- data.frame(
  speaker = sprintf("s%02d", speaker),
  side = rep(c("left", "right"), each = 7)[speaker],
  party = c("A", "A", "B", "C", "A", "B", "A", "C", "A", "B", "A", "C", "B", "A")[speaker],
  age = sample(30:75, length(sizes))[speaker],
  topic = sample(c("farms", "schools", "tax"), n, replace = TRUE, prob = c(0.2, 0.3, 0.5)),
  venue = sample(c("floor", "press"), n, replace = TRUE),
  tone = sample(c(-1.5, 0.25, 2), n, replace = TRUE)
)
outcomes <- c("y1", "y2", "y3")
for (outcome in outcomes) {
  effects <- 0.8 * (uses$party == "B") + 0.3 * uses$tone + rnorm(length(sizes))[speaker]
  uses[[outcome]] <- round(effects + rnorm(n, sd = 1 + (uses$topic == "tax")), 3)
}
write.csv(uses, "uses.csv", row.names = FALSE, quote = FALSE)

# Each model as connote writes it. Effects that are `nested` in speakers are not counted in CR1's
# factor, as in Stata's xtreg; `crossed` effects are.
models <- list(
  list(formula = "side", covariates = "side"),
  list(formula = "party", covariates = "party"),
  list(formula = "party + age + tone", covariates = "party + age + tone"),
  list(formula = "side * venue", covariates = "side * venue"),
  list(formula = "party + tone | topic", covariates = "party + tone", crossed = "topic"),
  list(formula = "tone + venue | speaker", covariates = "tone + venue", nested = "speaker"),
  list(formula = "tone | speaker + topic", covariates = "tone", nested = "speaker", crossed = "topic")
)

# A weight for each use, such that each use, unit or cluster has a total of 1.
use_weights <- function(weights, formula) {
  columns <- switch(weights,
    use = NULL,
    unit = union("speaker", all.vars(as.formula(paste("~", formula)))),
    cluster = "speaker"
  )
  if (is.null(columns)) rep(1, n) else 1 / ave(rep(1, n), uses[columns], FUN = length)
}

design <- function(...) model.matrix(reformulate(c(...)), uses)

less_speaker_means <- function(values, w) {
  values - ave(w * values, speaker) / ave(w, speaker)
}

results_of <- function(model, weights, outcome) {
  w <- use_weights(weights, model$formula)
  y <- uses[[outcome]]
  x <- design(model$covariates, model$crossed, model$nested)
  terms <- colnames(design(model$covariates))[-1]
  at <- match(terms, colnames(x))

  # CR2 on rows scaled by the roots of their weights, which takes the weights as inverse variances.
  scaled_x <- x * sqrt(w)
  scaled_y <- y * sqrt(w)
  estimatr <- estimatr::lm_robust(scaled_y ~ 0 + scaled_x, clusters = speaker, se_type = "CR2")
  club_cr2 <- function(fit, ...) {
    vcov <- clubSandwich::vcovCR(fit, speaker, type = "CR2", ...)
    clubSandwich::coef_test(fit, vcov)[at, ]
  }
  club <- club_cr2(lm(scaled_y ~ 0 + scaled_x))
  inverse_var <- club_cr2(lm(y ~ 0 + x, weights = w), inverse_var = TRUE)
  # Given weights, estimatr takes all uses as equally noisy instead.
  identity <- estimatr::lm_robust(y ~ 0 + x, weights = w, clusters = speaker, se_type = "CR2")

  counted <- design(model$covariates, model$crossed)[, -1, drop = FALSE]
  if (!is.null(model$nested)) {
    counted <- apply(counted, 2, less_speaker_means, w)
    y <- less_speaker_means(y, w)
  }
  estimatr_cr1 <- estimatr::lm_robust(y ~ counted, weights = w, clusters = speaker, se_type = "stata")
  club_cr1 <- clubSandwich::vcovCR(lm(y ~ counted, weights = w), speaker, type = "CR1S")
  at_counted <- 1 + match(terms, colnames(counted))

  data.frame(
    formula = model$formula, weights = weights, outcome = outcome, term = terms,
    coefficient = estimatr$coefficients[at],
    estimatr_cr2 = estimatr$std.error[at]^2, estimatr_df = estimatr$df[at],
    estimatr_cr1 = estimatr_cr1$std.error[at_counted]^2,
    club_cr2 = club$SE^2, club_df = club$df_Satt, club_cr1 = diag(club_cr1)[at_counted],
    inverse_var_cr2 = inverse_var$SE^2, inverse_var_df = inverse_var$df_Satt,
    identity_df = identity$df[at]
  )
}

results <- NULL
for (model in models) {
  for (weights in c("use", "unit", "cluster")) {
    for (outcome in outcomes) {
      results <- rbind(results, results_of(model, weights, outcome))
    }
  }
}
numbers <- sapply(results, is.numeric)
results[numbers] <- signif(results[numbers], 10)
write.csv(results, "results.csv", row.names = FALSE, quote = FALSE)
