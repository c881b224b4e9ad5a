# Writes the files that tests/files/test_typed_formats.py reads. Needs haven and quanteda.
library(haven)
library(quanteda)

new_year <- c("2010-01-01 00:30:00", "2011-01-01 00:00:00", NA)
survey <- data.frame(
  text = c("Un café", "Důchod", "Tax"),
  party = labelled(c(2, 1, 3), c(Left = 1, Other = 2, Other = 3)),
  sex = labelled(c("f", "m", "f"), c(Woman = "f", Man = "m")),
  age = labelled_spss(c(41, 99, 57), c(refused = 99), na_values = 99),
  income = labelled_spss(c(-1, 2.375, -8), na_range = c(-9, -1)),
  day = as.Date(c("1599-12-31", "2020-01-31", NA))
)
write_sav(survey, "survey.sav")
survey$tokyo <- as.POSIXct(new_year, tz = "Asia/Tokyo")
survey$clock <- as.POSIXlt(new_year, tz = "America/New_York")
survey$never <- as.Date(c(Inf, 0, NA))
survey$tags <- list(1:2, "a", NULL)
saveRDS(survey, "survey.rds")

anonymous <- function(x) {
  attr(x, "meta")$system <- NULL
  x
}
speeches <- corpus(
  c(a = "Cut the tax. Tax hurts.", b = "Fund the schools. Tax helps.", c = "The. Tax again."),
  docvars = data.frame(party = c("R", "L", "R"))
)
sentences <- corpus_reshape(speeches)
words <- tokens_remove(tokens(sentences, remove_punct = TRUE), "the", padding = TRUE)
saveRDS(anonymous(sentences), "sentences.rds")
saveRDS(anonymous(words), "tokens.rds")

vectors <- matrix(1:6 / 4, 2, dimnames = list(c("café", "NA"), NULL))
saveRDS(vectors, "matrix.rds")
saveRDS(as.data.frame(vectors), "matrix_frame.rds")
