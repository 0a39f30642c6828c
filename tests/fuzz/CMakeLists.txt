# A project of its own, because libFuzzer needs clang. scripts/fuzz builds and runs it.
cmake_minimum_required(VERSION 3.22)
project(warpbound_fuzz LANGUAGES CXX)

set(CMAKE_CXX_STANDARD 20)
set(WARPBOUND_CUDA OFF)
set(WARPBOUND_TESTS OFF)
set(WARPBOUND_SANITIZE ON)
add_compile_options(-gline-tables-only -fsanitize=fuzzer-no-link)
add_subdirectory(../.. warpbound EXCLUDE_FROM_ALL)

add_executable(fuzz target.cpp)
target_compile_options(fuzz PRIVATE -fsanitize=address,undefined -fno-sanitize-recover=all)
target_link_options(fuzz PRIVATE -fsanitize=fuzzer,address,undefined)
target_link_libraries(fuzz PRIVATE warpbound_simulator warpbound_gates)
