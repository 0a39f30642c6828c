warpbound_library(gates USES warpbound_support)
