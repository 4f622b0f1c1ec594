# Meshes the points of a CSV file with fmesher, and prints the number of nodes and the CPU seconds.
# Arguments: the file, then the inner edge, outer edge, extension, cutoff and smallest angle.
args <- commandArgs(TRUE)
points <- as.matrix(read.csv(args[1], header = FALSE))
limit <- as.numeric(args[-1])
invisible(fmesher::fm_mesh_2d_inla(loc = points[1:10, ], max.edge = 1)) # loads the package
time <- system.time(mesh <- fmesher::fm_mesh_2d_inla(
  loc = points, max.edge = limit[1:2], offset = limit[c(1, 3)], cutoff = limit[4], min.angle = limit[5]
))
cat(mesh$n, time[["user.self"]] + time[["sys.self"]])
