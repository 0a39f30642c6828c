warpbound_library(launch HOT USES warpbound_models warpbound_support warpbound_zstd Threads::Threads EXCEPT "^preparation/")
target_include_directories(warpbound_launch SYSTEM PRIVATE ${WARPBOUND_XXHASH_INCLUDE})
add_subdirectory(preparation)
