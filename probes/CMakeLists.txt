warpbound_library(probes USES warpbound_launch)
file(GLOB kernels CONFIGURE_DEPENDS kernels/*.cu)
warpbound_embed(warpbound_probes probe_sources ${kernels})
