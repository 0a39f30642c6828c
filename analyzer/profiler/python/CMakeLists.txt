warpbound_library(python USES warpbound_models ${CMAKE_DL_LIBS})
