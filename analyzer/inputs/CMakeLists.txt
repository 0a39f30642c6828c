add_subdirectory(metrics)
add_subdirectory(devices)
warpbound_library(inputs USES warpbound_devices warpbound_metrics warpbound_z warpbound_zstd warpbound_lz4 Threads::Threads
                  EXCEPT "^(metrics|devices)/")
target_include_directories(warpbound_inputs SYSTEM PRIVATE ${WARPBOUND_SQLITE_INCLUDE})
