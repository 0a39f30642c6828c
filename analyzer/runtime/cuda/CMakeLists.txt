set(name libcudart.so.${WARPBOUND_RUNTIME_MAJOR})

# Sets `result` to the first group of `pattern` in each of the header's lines that has a match.
function(names_in header pattern result)
  file(STRINGS ${WARPBOUND_CUDA_INCLUDE}/${header} lines REGEX "${pattern}")
  string(REGEX MATCHALL "${pattern}" names "${lines}")
  list(TRANSFORM names REPLACE "${pattern}" "\\1")
  list(REMOVE_DUPLICATES names)
  set(${result} ${names} PARENT_SCOPE)
endfunction()

names_in(driver_types.h "    (cudaSuccess|cudaError[A-Za-z0-9]+) += " errors)
list(TRANSFORM errors REPLACE "^.+$" "{\\0, \"\\0\"},\n")
list(JOIN errors "" errors)
file(CONFIGURE OUTPUT error_names.inc CONTENT "${errors}")

# Every function of the headers gets a weak definition that names it and fails. Those that are covered replace theirs.
names_in(cuda_runtime_api.h "cudaError_t CUDARTAPI +(cuda[A-Za-z0-9_]+)\\(" runtime_calls)
list(APPEND runtime_calls __cudaRegisterHostVar __cudaRegisterUnifiedTable __cudaGetProcAddress)
names_in(cuda.h "CUDAAPI +(cu[A-Za-z0-9_]+)\\(" driver_calls)
names_in(cuda.h "[ (](cu[A-Za-z0-9]+_v[0-9])" later_driver_calls)
list(APPEND driver_calls ${later_driver_calls})
list(REMOVE_DUPLICATES driver_calls)
list(TRANSFORM runtime_calls REPLACE "^.+$" "REFUSE(runtime, \\0)\n")
list(TRANSFORM driver_calls REPLACE "^.+$" "REFUSE(driver, \\0)\n")
string(JOIN "" refusals ${runtime_calls} ${driver_calls})
file(CONFIGURE OUTPUT refusals.cpp @ONLY CONTENT [[
namespace warpbound::runtime {
int refuse_runtime_call(const char*, const void*);
int refuse_driver_call(const char*, const void*);
}
#define REFUSE(api, name) extern "C" __attribute__((weak)) int name() { \
  return warpbound::runtime::refuse_##api##_call(#name, __builtin_return_address(0)); }
@refusals@]])

# With --default-stream per-thread, programs call the same functions by other names.
names_in(cuda_runtime_api.h "__CUDART_API_PTDS\\((cuda[A-Za-z0-9_]+)\\)" ptds)
names_in(cuda_runtime_api.h "__CUDART_API_PTSZ\\((cuda[A-Za-z0-9_]+)\\)" ptsz)
list(APPEND ptsz __cudaLaunchKernel)
list(REMOVE_ITEM ptsz cudaStreamBeginCapture) # It has a definition of its own.
list(TRANSFORM ptds REPLACE "^.+$" "\\0_ptds = \\0\n")
list(TRANSFORM ptsz REPLACE "^.+$" "\\0_ptsz = \\0\n")
string(JOIN "" aliases ${ptds} ${ptsz})
string(REPLACE "\n" ";\n" aliases "${aliases}")
file(CONFIGURE OUTPUT aliases.ld CONTENT "${aliases}")
# Programs ask for the runtime's symbols with the library's name as their version.
file(CONFIGURE OUTPUT exports.map CONTENT "${name} { global: cu*; __cuda*; local: *; };\n")

file(GLOB sources CONFIGURE_DEPENDS *.cpp)
add_library(warpbound_cudart MODULE ${sources})
warpbound_compile_by_folder(warpbound_cudart)
target_sources(warpbound_cudart PRIVATE ${CMAKE_CURRENT_BINARY_DIR}/refusals.cpp)
target_include_directories(warpbound_cudart SYSTEM PRIVATE ${WARPBOUND_CUDA_INCLUDE} ${CMAKE_CURRENT_BINARY_DIR})
target_link_libraries(warpbound_cudart PRIVATE warpbound_device warpbound_static_runtime
                                               ${CMAKE_CURRENT_BINARY_DIR}/aliases.ld)
set_target_properties(warpbound_cudart PROPERTIES LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/lib/warpbound
                                                  CXX_VISIBILITY_PRESET default)
# It lives in someone else's process, beside any C++ runtime: it brings its own, and shows its entry points alone.
target_link_options(warpbound_cudart PRIVATE LINKER:-z,nodelete LINKER:--wrap=__cxa_atexit LINKER:-soname,${name}
                    LINKER:-Bsymbolic LINKER:--version-script=${CMAKE_CURRENT_BINARY_DIR}/exports.map)
