warpbound_library(runner USES warpbound_driver warpbound_cupti warpbound_compiler warpbound_inputs)
warpbound_embed(warpbound_runner helper_sources ${PROJECT_SOURCE_DIR}/analyzer/launch/fill_formula.inc
                ${CMAKE_CURRENT_SOURCE_DIR}/helpers.cu)
