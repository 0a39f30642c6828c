if(NOT WARPBOUND_SANITIZE) # Python cannot load a library with sanitizers.
  add_library(callers_probe MODULE callers_probe.cpp)
  target_link_libraries(callers_probe PRIVATE warpbound_python warpbound_support warpbound_static_runtime)
  set_target_properties(callers_probe PROPERTIES LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/tests)
endif()
