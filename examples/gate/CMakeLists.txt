cmake_minimum_required(VERSION 3.22)
set(CMAKE_CUDA_ARCHITECTURES 86)
project(gate_example LANGUAGES CUDA)
enable_testing()

# An installed warpbound brings the function; in warpbound's own tree, set WARPBOUND_EXECUTABLE.
find_package(warpbound QUIET)
if(NOT COMMAND warpbound_check)
  include(${CMAKE_CURRENT_SOURCE_DIR}/../../cmake/WarpboundCheck.cmake)
endif()

add_library(transpose STATIC transpose.cu)
warpbound_check(transpose BLOCK 256 POLICY policy.json BASELINE baseline.json OUTPUT gate.xml gate.md)
