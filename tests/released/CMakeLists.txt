# A user's project, written against release 0.1.0. tests/package/test_released.py builds it on an installation.
# It must keep building and passing as it stands: only add to it.
cmake_minimum_required(VERSION 3.22)
project(user CXX)
find_package(warpbound 0.1 REQUIRED)
if(NOT COMMAND warpbound_check OR NOT TARGET warpbound::warpbound)
  message(FATAL_ERROR "warpbound_check or the program is missing")
endif()

file(GLOB sources *.cpp)
add_executable(user ${sources})
target_link_libraries(user PRIVATE warpbound::models)
target_compile_options(user PRIVATE -Wall -Wextra -Wno-missing-field-initializers -Werror)
