warpbound_library(support HOT USES warpbound_models nlohmann_json::nlohmann_json warpbound_pcre2-8 Iconv::Iconv
                  ${CMAKE_DL_LIBS})
# The scripts fetch a toolkit into the build folder where the machine has none.
if(EXISTS ${PROJECT_BINARY_DIR}/toolkit/bin/nvcc)
  target_compile_definitions(warpbound_support PRIVATE WARPBOUND_FETCHED_TOOLKIT="${PROJECT_BINARY_DIR}/toolkit")
endif()
# With GCC's usual limits, the JSON library makes a call for every character, and parses a third more slowly.
if(CMAKE_CXX_COMPILER_ID STREQUAL "GNU")
  set_source_files_properties(json_text.cpp PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON
                              COMPILE_OPTIONS "--param=max-inline-insns-single=200;--param=inline-unit-growth=200")
endif()
