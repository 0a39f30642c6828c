warpbound_library(plans HOT USES warpbound_models)
