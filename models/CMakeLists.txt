warpbound_library(models)
