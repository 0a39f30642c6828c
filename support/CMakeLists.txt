warpbound_library(support USES warpbound_models nlohmann_json::nlohmann_json warpbound_pcre2-8 Iconv::Iconv
                  ${CMAKE_DL_LIBS})
