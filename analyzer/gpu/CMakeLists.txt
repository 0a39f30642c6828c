warpbound_library(gpu USES warpbound_driver warpbound_cupti warpbound_compiler)
warpbound_embed(warpbound_gpu helper_sources ${CMAKE_CURRENT_SOURCE_DIR}/helpers.cu)
