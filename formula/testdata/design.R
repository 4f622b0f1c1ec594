# Writes design.json: the columns that R's model.matrix gives for design.csv.
data <- read.csv("design.csv")
formulas <- c("a*b", "0 + a*b", "a:b", "x*a - 1", "a/x", "a/b", "x:a", "b + x:a:b + x", "(a + b + x)^2 - a:b", "0 + x + a + b",
              "x + a:x + z", "(a + b):x", "log(z) + sqrt(z)*scale(x)", "I(x^2) + I(-x^2/2 + 1) + I(2^-z)", "factor(k)*x", "flag + I(x > 1 & !flag)",
              "I(a == \"q\")", "0 + flag", "scale(z, scale = FALSE)")
entry <- function(f) {
  m <- model.matrix(as.formula(paste("y ~", f)), data)
  columns <- apply(m, 2, function(v) paste0("[", paste(signif(v, 12), collapse = ","), "]"))
  sprintf('{"Formula":%s,"Names":[%s],"Columns":[%s]}', deparse(f), paste(sapply(colnames(m), deparse), collapse = ","), paste(columns, collapse = ","))
}
cat("[", paste(sapply(formulas, entry), collapse = ",\n"), "]\n", file = "design.json", sep = "")
