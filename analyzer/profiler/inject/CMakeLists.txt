file(GLOB sources CONFIGURE_DEPENDS *.cpp)
add_library(warpbound_inject MODULE ${sources})
warpbound_compile_by_folder(warpbound_inject)
warpbound_optimize(warpbound_inject)
target_link_libraries(warpbound_inject PRIVATE warpbound_instruments warpbound_interposer warpbound_static_runtime)
set_target_properties(warpbound_inject PROPERTIES LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/lib/warpbound)
# It lives in someone else's process, beside any C++ runtime: it brings its own, and shows its entry points alone.
target_link_options(warpbound_inject PRIVATE LINKER:-z,nodelete LINKER:--wrap=__cxa_atexit
                    LINKER:--version-script=${CMAKE_CURRENT_SOURCE_DIR}/exports.map)
