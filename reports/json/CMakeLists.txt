warpbound_library(json USES warpbound_support)
