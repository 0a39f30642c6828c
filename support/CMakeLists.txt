warpbound_library(support USES warpbound_models nlohmann_json::nlohmann_json warpbound_pcre2-8 ${CMAKE_DL_LIBS})
target_include_directories(warpbound_support SYSTEM PRIVATE ${WARPBOUND_RAPIDJSON_INCLUDE})
