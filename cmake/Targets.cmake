set(CMAKE_CXX_STANDARD 20)
set(CMAKE_CXX_STANDARD_REQUIRED ON)
set(CMAKE_CXX_EXTENSIONS OFF)
set(CMAKE_CXX_SCAN_FOR_MODULES OFF)
set(CMAKE_POSITION_INDEPENDENT_CODE ON)
set(CMAKE_CXX_VISIBILITY_PRESET hidden)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)
set(CMAKE_RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/bin)

# So that the injected library keeps only the functions that it calls.
add_compile_options(-ffunction-sections -fdata-sections)
add_link_options(LINKER:--gc-sections)

# Designated initializers leave members at their defaults on purpose.
add_compile_options(-Wall -Wextra -Wshadow -Wno-missing-field-initializers $<$<BOOL:${WARPBOUND_WERROR}>:-Werror>)
# At -O2 most of the code compiles a quarter more slowly, and runs only 1 to 5% faster.
string(REPLACE "-O3" "-O1" CMAKE_CXX_FLAGS_RELEASE "${CMAKE_CXX_FLAGS_RELEASE}")
if(CMAKE_CXX_COMPILER_ID STREQUAL "GNU")
  add_compile_options(-Wno-maybe-uninitialized) # It warns falsely of std::optional (GCC bug 80635).
  if(CMAKE_CXX_COMPILER_VERSION VERSION_LESS 13)
    add_compile_options(-Wno-restrict) # It warns falsely inside std::string (GCC bug 105329).
  endif()
endif()
if(WARPBOUND_SANITIZE)
  add_compile_options(-fsanitize=address,undefined -fno-sanitize-recover=all -fno-omit-frame-pointer -D_GLIBCXX_ASSERTIONS)
  add_link_options(-fsanitize=address,undefined)
endif()

# The compiler's time goes to parsing the same headers, and optimising the same inline code, for every small file. So
# the files of a folder are compiled as one, and their local names must differ.
function(warpbound_compile_by_folder target)
  set_target_properties(${target} PROPERTIES UNITY_BUILD ${WARPBOUND_UNITY} UNITY_BUILD_MODE GROUP)
  get_target_property(sources ${target} SOURCES)
  foreach(source IN LISTS sources)
    get_filename_component(folder ${source} DIRECTORY)
    file(RELATIVE_PATH folder ${PROJECT_SOURCE_DIR} ${folder})
    string(REPLACE / _ group ${folder})
    set_source_files_properties(${source} PROPERTIES UNITY_GROUP ${group})
  endforeach()
endfunction()

# For code that loops over a kernel's data, or that runs at each launch of a profiled program.
function(warpbound_optimize target)
  if(NOT WARPBOUND_SANITIZE)
    target_compile_options(${target} PRIVATE $<$<CONFIG:Release>:-O2>)
  endif()
endfunction()

# warpbound_library(NAME [HOT] [USES target...] [EXCEPT regex]): the .cpp files in and below this folder as warpbound_NAME.
function(warpbound_library name)
  cmake_parse_arguments(PARSE_ARGV 1 arg "HOT" "EXCEPT" "USES")
  file(GLOB_RECURSE sources CONFIGURE_DEPENDS RELATIVE ${CMAKE_CURRENT_SOURCE_DIR} *.cpp)
  if(arg_EXCEPT)
    list(FILTER sources EXCLUDE REGEX ${arg_EXCEPT})
  endif()
  list(TRANSFORM sources PREPEND ${CMAKE_CURRENT_SOURCE_DIR}/)
  add_library(warpbound_${name} STATIC ${sources})
  warpbound_compile_by_folder(warpbound_${name})
  if(arg_HOT)
    warpbound_optimize(warpbound_${name})
  endif()
  target_include_directories(warpbound_${name} PUBLIC $<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}>)
  target_compile_features(warpbound_${name} PUBLIC cxx_std_20)
  target_link_libraries(warpbound_${name} PUBLIC ${arg_USES})
endfunction()
