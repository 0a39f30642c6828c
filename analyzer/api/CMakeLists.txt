add_subdirectory(workflows)
warpbound_library(api USES warpbound_workflows warpbound_reports EXCEPT "^(c|workflows)/")

file(GLOB commands CONFIGURE_DEPENDS RELATIVE ${CMAKE_CURRENT_SOURCE_DIR}/flags flags/*_command.cpp)
list(TRANSFORM commands REPLACE "\\.cpp$" "()")
list(JOIN commands ", " calls)
file(CONFIGURE OUTPUT reporting_commands.cpp CONTENT [[
#include "analyzer/api/flags/command.hpp"
namespace warpbound {
Command @calls@;
const std::vector<Command>& reporting_commands() {
  static const std::vector<Command> commands{@calls@};
  return commands;
}
}
]])
target_sources(warpbound_api PRIVATE ${CMAKE_CURRENT_BINARY_DIR}/reporting_commands.cpp)

add_library(warpbound_c MODULE c/warpbound.cpp)
target_link_libraries(warpbound_c PRIVATE warpbound_api warpbound_static_runtime Threads::Threads)
set_target_properties(warpbound_c PROPERTIES LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/lib/warpbound
                                             LINK_DEPENDS ${CMAKE_CURRENT_SOURCE_DIR}/c/exports.map)
# It lives in someone else's process, beside any C++ runtime: it brings its own, and shows its entry points alone.
target_link_options(warpbound_c PRIVATE LINKER:-z,nodelete LINKER:--wrap=__cxa_atexit
                    LINKER:--version-script=${CMAKE_CURRENT_SOURCE_DIR}/c/exports.map)
