warpbound_library(cli USES warpbound_workflows warpbound_reports CLI11::CLI11 spdlog::spdlog_header_only EXCEPT ^main)
target_compile_definitions(warpbound_cli PRIVATE WARPBOUND_VERSION="${PROJECT_VERSION}" FMT_HEADER_ONLY)

file(GLOB commands CONFIGURE_DEPENDS RELATIVE ${CMAKE_CURRENT_SOURCE_DIR}/commands commands/*_command.cpp)
list(TRANSFORM commands REPLACE "\\.cpp$" "()")
list(JOIN commands ", " calls)
file(CONFIGURE OUTPUT all_commands.cpp CONTENT [[
#include "analyzer/cli/command.hpp"
namespace warpbound {
Command @calls@;
std::vector<Command> all_commands() { return {@calls@}; }
}
]])
target_sources(warpbound_cli PRIVATE ${CMAKE_CURRENT_BINARY_DIR}/all_commands.cpp)

add_executable(warpbound main.cpp)
target_link_libraries(warpbound PRIVATE warpbound_cli warpbound_static_runtime)
if(WARPBOUND_HAS_CUDA)
  add_dependencies(warpbound warpbound_inject)
endif()
