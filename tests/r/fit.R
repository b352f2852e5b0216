# What R's lm() gives for each formula. From the repository root: Rscript tests/r/fit.R
# Writes values.jsonl, a model to a line, and summaries.txt, R's printed summary of the first few.
invisible(Sys.setlocale("LC_COLLATE", "C.UTF-8"))
icuSetCollate(locale = "en_US")
options(useFancyQuotes = FALSE, width = 200, warn = -1)
PRINTED <- as.numeric(Sys.getenv("PRINTED", 3))  # summaries for each table

formulas <- list(
  mtcars = c(
    "mpg ~ wt", "mpg ~ wt + I(2 * wt) + hp", "mpg ~ 1", "mpg ~ wt - 1", "mpg ~ 0 + wt + hp",
    "mpg ~ -1 + wt + 1", "mpg ~ . - model", "mpg ~ wt * hp", "mpg ~ hp:wt + wt", "mpg ~ wt * hp - hp",
    "mpg ~ (wt + hp + qsec)^2", "mpg ~ (wt + hp + qsec + drat)^3 - wt:hp", "mpg ~ (wt + hp):(qsec + drat)",
    "mpg ~ wt * (hp + qsec) * am", "mpg ~ wt^2 + wt:wt", "mpg ~ wt + I(wt^2) + I(wt**3)",
    "mpg ~ I(-wt^2+hp/10) + I((disp-100)*1e-3) + I(2^-wt) + I(qsec/100000)",
    "log(mpg) ~ log2(hp) + log10(disp) + sqrt(wt)", "I(1/mpg) ~ exp(wt) + abs(qsec - 18) + log(hp, 3)",
    "100/mpg ~ wt", "scale(mpg) ~ scale(wt) * scale(log(hp))",
    "mpg ~ scale(wt, scale = FALSE) + scale(hp, center = FALSE)", "mpg ~ poly(wt, 3)",
    "mpg ~ poly(wt, 1) + poly(hp, degree = 2, raw = TRUE)", "mpg ~ poly(wt, 2, raw = T) * factor(am)",
    "mpg ~ poly(wt, 2):poly(hp, 2)", "mpg ~ factor(cyl) + as.factor(gear)",
    "mpg ~ factor(cyl) * factor(gear)", "mpg ~ factor(vs + am)", "mpg ~ mpg + wt"
  ),
  longley = c("Employed ~ .", "GNP.deflator ~ .", "log(Employed) ~ . - Year"),
  anscombe = c("y1 ~ x1 + x2 + x3", "y4 ~ x4", "y3 ~ x3"),
  houses = c("price ~ size + year_built", "log(price) ~ .^2", "price ~ poly(year_built, 4) + log(size)"),
  iris = c(
    "Sepal.Length ~ Petal.Length + Species", "Sepal.Length ~ Species - 1", "Sepal.Length ~ Species * Petal.Width",
    "Sepal.Length ~ Species:Petal.Width", "Sepal.Length ~ Petal.Width + Petal.Width:Species",
    "Sepal.Length ~ 0 + Petal.Width * Species", "Sepal.Length ~ 0 + Petal.Width:Species",
    "Sepal.Length ~ Petal.Width:Sepal.Width + Species:Petal.Width"
  ),
  awkward = c(
    "y ~ x + group", "y ~ one + x", "y ~ dose.mg + log(`unit price`)", "y ~ .", "y ~ x + group - group",
    "`unit price` ~ day", "y ~ ok", "y ~ ok - 1", "y ~ ok * x", "y ~ ok:site", "y ~ I(ok * x)",
    "y ~ factor(ok)", "y ~ rare", "y ~ factor(batch)", "y ~ group * site", "y ~ group:site",
    "y ~ 0 + group:site", "y ~ 0 + group + site", "y ~ 0 + group * site", "y ~ site + group:site",
    "y ~ 0 + x:site + ok", "y ~ 0 + x:site + x:ok", "y ~ ok * rare * site - ok:rare",
    "y ~ log(x)", "y ~ scale(x) + scale(dose.mg)", "y ~ poly(`unit price`, 2) + x", "ok ~ x",
    "y ~ site:`unit price`", "y ~ 0 + one + x"
  )
)

load <- function(name) {
  if (name != "awkward") return(read.csv(sprintf("data/%s.csv", name)))
  table <- read.csv("tests/r/awkward.csv", check.names = FALSE)
  table$day <- as.Date(table$day)
  table
}

# The first three rows, with each column that is not all whole numbers moved off the fitted values.
new_rows <- function(table) {
  rows <- table[1:3, ]
  for (name in setdiff(names(table), "batch")) {
    x <- table[[name]]
    if (is.numeric(x) && any(x %% 1 != 0, na.rm = TRUE)) rows[[name]] <- rows[[name]] * 1.25
  }
  rows
}

# For each column, 1 / (1 - R^2) on the others: centered if there is an intercept.
vif <- function(fit) {
  X <- model.matrix(fit)[, !is.na(coef(fit)), drop = FALSE]
  intercept <- attr(terms(fit), "intercept") == 1
  values <- colSums(scale(X, intercept, FALSE)^2) * diag(summary(fit)$cov.unscaled)
  values[setdiff(names(coef(fit)), "(Intercept)")]
}

json <- function(x) {
  if (is.list(x)) return(sprintf("{%s}", paste0('"', names(x), '":', sapply(x, json), collapse = ",")))
  cells <- if (is.character(x)) sprintf('"%s"', x) else ifelse(is.finite(x), sprintf("%.10g", x), "NaN")
  sprintf("[%s]", paste(cells, collapse = ","))
}

values <- summaries <- character()
for (name in names(formulas)) for (text in formulas[[name]]) {
  table <- load(name)
  fit <- lm(as.formula(text), table)
  s <- summary(fit)
  tests <- coef(s)[match(names(coef(fit)), rownames(coef(s))), , drop = FALSE]
  values <- c(values, json(list(
    case = c(name, text), terms = names(coef(fit)),
    estimate = tests[, 1], error = tests[, 2], t = tests[, 3], p = tests[, 4],
    overall = c(nobs(fit), s$sigma, s$r.squared, s$adj.r.squared), f = c(s$fstatistic, numeric()),
    quantiles = quantile(resid(fit)), confint = confint(fit, level = 0.9), vif = vif(fit),
    leverage = head(hatvalues(fit), 5),
    confidence = predict(fit, new_rows(table), interval = "confidence"),
    prediction = predict(fit, new_rows(table), interval = "prediction")[, -1]
  )))
  if (match(text, formulas[[name]]) <= PRINTED) {
    s$call <- str2lang(sprintf("lm(formula = %s)", text))
    summaries <- c(summaries, sprintf("== %s: %s", name, text), trimws(capture.output(s), "right"))
  }
}
writeLines(values, "tests/r/values.jsonl")
writeLines(summaries, "tests/r/summaries.txt")
