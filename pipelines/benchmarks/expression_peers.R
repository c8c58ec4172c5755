# Times one R peer, without start-up or reading. Arguments: task, matrix (CSV, genes in rows), GMT or run count.
arguments <- commandArgs(trailingOnly = TRUE)
values <- as.matrix(read.csv(arguments[2], row.names = 1, check.names = FALSE))
cpu <- function(work) sum(system.time(work)[c(1, 2, 4, 5)])

seconds <- suppressMessages(switch(arguments[1],
  nmf = {
    library(NMF)
    cpu(for (k in 2:3) nmf(values, k, "brunet", nrun = as.integer(arguments[3]), seed = 1, .options = "-p", .pbackend = NA))
  },
  kmeans = {
    library(ConsensusClusterPlus)
    pdf(NULL)
    # Its fitting function alone: the exported one also draws plots.
    cpu(ConsensusClusterPlus:::ccRun(
      d = values, maxK = 6, repCount = as.integer(arguments[3]), diss = FALSE, pItem = 0.8, pFeature = 1,
      innerLinkage = "average", clusterAlg = "km", weightsItem = NULL, weightsFeature = NULL,
      distance = "euclidean", verbose = FALSE, corUse = "everything"
    ))
  },
  ssgsea = {
    library(GSVA)
    lines <- strsplit(readLines(arguments[3]), "\t")
    sets <- setNames(lapply(lines, `[`, -(1:2)), sapply(lines, `[`, 1))
    cpu(gsva(values, sets, method = "ssgsea", ssgsea.norm = FALSE, min.sz = 20, max.sz = 100, verbose = FALSE))
  }
))
cat("\n", seconds, "\n")
