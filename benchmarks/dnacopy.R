# Circular binary segmentation of a long table: sample, chromosome, position, log2.
# Usage: Rscript dnacopy.R TABLE.tsv FOUND.seg [alpha=0.01] [nperm=10000] [smooth=1] [undo_sd=0]
# Prints the wall and CPU seconds spent in smoothing and segmenting alone, as JSON.
suppressPackageStartupMessages(library(DNAcopy))

words <- commandArgs(trailingOnly = TRUE)
settings <- list(alpha = 0.01, nperm = 10000, smooth = 1, undo_sd = 0)
for (pair in strsplit(words[-(1:2)], "=")) {
  stopifnot(pair[1] %in% names(settings))
  settings[[pair[1]]] <- as.numeric(pair[2])
}

table <- data.table::fread(words[1], colClasses = c(sample = "character", chromosome = "character"))
samples <- split(table, by = "sample")

set.seed(0)
started <- proc.time()
# Other settings need their own stopping boundary, which segment() would work out for every sample.
arguments <- list(
  alpha = settings$alpha, nperm = settings$nperm, verbose = 0,
  undo.splits = if (settings$undo_sd > 0) "sdundo" else "none", undo.SD = settings$undo_sd
)
if (settings$alpha != 0.01 || settings$nperm != 10000) {
  arguments$sbdry <- getbdry(0.05, settings$nperm, floor(settings$nperm * settings$alpha) + 1)
}
found <- lapply(samples, function(rows) {
  # CNA() warns of repeated positions, which arrays do have.
  array <- suppressWarnings(CNA(rows$log2, rows$chromosome, rows$position, data.type = "logratio"))
  if (settings$smooth) array <- smooth.CNA(array)
  do.call(segment, c(list(quote(array)), arguments))$output[, -1]
})
spent <- proc.time() - started

options(scipen = 99)
data.table::fwrite(data.table::rbindlist(found, idcol = "ID"), words[2], sep = "\t")
cat(sprintf('{"seconds": %.3f, "cpu_seconds": %.3f}\n', spent[["elapsed"]], sum(spent[1:2])))
