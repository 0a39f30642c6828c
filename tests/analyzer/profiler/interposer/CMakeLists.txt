add_executable(interposer_host host.cpp)
target_link_libraries(interposer_host PRIVATE warpbound_interposer)
target_compile_options(interposer_host PRIVATE -O0)
set_target_properties(interposer_host PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/tests)
# Conda's linker would otherwise put its own CUPTI before the stand-ins on LD_LIBRARY_PATH.
target_link_options(interposer_host PRIVATE LINKER:--enable-new-dtags)
