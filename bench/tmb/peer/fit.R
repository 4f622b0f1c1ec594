# Fits one model with TMB, and prints the CPU seconds and the mode.
# Arguments: the compiled template without its extension, the kind of model, a folder with a file for each vector,
# and whether standard errors are wanted. Reading the data is not timed.
suppressPackageStartupMessages(library(Matrix))
args <- commandArgs(TRUE)
dyn.load(TMB::dynlib(args[1]))
files <- list.files(args[3])
given <- setNames(lapply(file.path(args[3], files), scan, quiet = TRUE), files)

data <- list(kind = args[2], y = given$y, X = matrix(given$X, nrow = length(given$y)))
for (name in sub("[.]dim$", "", grep("[.]dim$", files, value = TRUE))) {
  part <- function(suffix) given[[paste0(name, suffix)]]
  data[[name]] <- sparseMatrix(part(".i"), part(".j"), x = part(".x"), dims = part(".dim"), index1 = FALSE)
}
start <- list(
  beta = numeric(ncol(data$X)), u = numeric(given$sizes[1]), v = numeric(given$sizes[2]), w = numeric(given$sizes[3]),
  theta = given$theta
)

cpu <- function() sum(proc.time()[c("user.self", "sys.self")])
began <- cpu()
model <- TMB::MakeADFun(data, start, random = c("beta", "u", "v", "w"), DLL = basename(args[1]), silent = TRUE)
mode <- nlminb(model$par, model$fn, model$gr)
if (args[4] == "true") errors <- TMB::sdreport(model)
cat(cpu() - began, mode$par)
