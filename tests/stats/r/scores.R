# Writes scores.csv, what estimatr finds for the score y1 of uses.csv, called as its users call it.
# To write it again, run `Rscript scores.R` in this folder. Stored from R 4.2.2 and estimatr 1.0.0.

uses <- read.csv("uses.csv")
uses$late <- uses$venue == "press"

# Each formula as connote writes it, and the arguments that say the same to lm_robust.
models <- list(
  "y1 ~ side" = list(y1 ~ side),
  "y1 ~ party + age + tone" = list(y1 ~ party + age + tone),
  "y1 ~ side * venue" = list(y1 ~ side * venue),
  "scale(y1) ~ party" = list(I(c(scale(y1))) ~ party),
  "y1 ~ party + tone | topic" = list(y1 ~ party + tone, fixed_effects = ~topic),
  "y1 ~ tone | speaker + topic" = list(y1 ~ tone, fixed_effects = ~ speaker + topic),
  "y1 ~ tone | side^topic" = list(y1 ~ tone, fixed_effects = ~ paste(side, topic)),
  "y1 ~ party * venue | speaker" = list(
    y1 ~ late + I(late * (party == "B")) + I(late * (party == "C")),
    fixed_effects = ~speaker
  )
)

results <- NULL
for (formula in names(models)) {
  arguments <- c(models[[formula]], list(data = uses, clusters = quote(speaker)))
  found <- estimatr::tidy(do.call(estimatr::lm_robust, arguments))
  found <- found[found$term != "(Intercept)", c("estimate", "std.error", "conf.low", "conf.high", "df")]
  results <- rbind(results, cbind(formula, signif(found, 10)))
}
names(results) <- sub(".", "_", names(results), fixed = TRUE)
write.csv(results, "scores.csv", row.names = FALSE, quote = FALSE)
