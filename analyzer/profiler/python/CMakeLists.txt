warpbound_library(python HOT USES warpbound_models ${CMAKE_DL_LIBS})
