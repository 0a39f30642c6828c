# The queueing model once more, with its fitted constants as variables. These objects replace those of the library.
file(GLOB model_sources CONFIGURE_DEPENDS ${PROJECT_SOURCE_DIR}/models/queueing/*.cpp)
add_library(refit MODULE ${CMAKE_CURRENT_SOURCE_DIR}/predictions.cpp ${model_sources})
warpbound_compile_by_folder(refit)
target_compile_definitions(refit PRIVATE WARPBOUND_REFIT)
target_compile_options(refit PRIVATE -O2)
target_link_libraries(refit PRIVATE warpbound_devices)
set_target_properties(refit PROPERTIES LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/lib)
add_dependencies(refit warpbound)
