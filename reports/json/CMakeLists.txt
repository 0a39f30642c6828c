warpbound_library(json USES warpbound_support)
warpbound_skip_optimising(schema.cpp)
