warpbound_library(plans USES warpbound_models)
