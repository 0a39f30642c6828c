warpbound_library(support USES warpbound_models nlohmann_json::nlohmann_json ${CMAKE_DL_LIBS})
