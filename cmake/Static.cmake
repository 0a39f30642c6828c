# Static where possible, so that the program runs on a machine that has only glibc.
include(CheckCXXSourceCompiles)

# Defines the target warpbound_NAME for a C library.
function(warpbound_find_library name header)
  find_path(WARPBOUND_${name}_INCLUDE ${header} REQUIRED)
  find_library(WARPBOUND_${name}_LIBRARY NAMES lib${name}.a ${name} NAMES_PER_DIR REQUIRED)
  add_library(warpbound_${name} INTERFACE)
  target_include_directories(warpbound_${name} SYSTEM INTERFACE ${WARPBOUND_${name}_INCLUDE})
  target_link_libraries(warpbound_${name} INTERFACE ${WARPBOUND_${name}_LIBRARY})
endfunction()

warpbound_find_library(z zlib.h)
warpbound_find_library(zstd zstd.h)
warpbound_find_library(lz4 lz4.h)
warpbound_find_library(pcre2-8 pcre2.h)

set(CMAKE_REQUIRED_LINK_OPTIONS -static-libstdc++ -static-libgcc)
check_cxx_source_compiles("#include <string>\nint main() { return std::stoi(\"0\"); }" WARPBOUND_HAS_STATIC_RUNTIME)
add_library(warpbound_static_runtime INTERFACE)
# With spdlog and fmt compiled in, their shared libraries are not needed either.
target_link_options(warpbound_static_runtime INTERFACE LINKER:--as-needed)
if(WARPBOUND_HAS_STATIC_RUNTIME AND NOT WARPBOUND_SANITIZE)
  target_link_options(warpbound_static_runtime INTERFACE ${CMAKE_REQUIRED_LINK_OPTIONS})
endif()
unset(CMAKE_REQUIRED_LINK_OPTIONS)
