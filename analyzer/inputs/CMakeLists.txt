warpbound_library(inputs USES warpbound_support warpbound_metrics Threads::Threads)

# Static where possible, so that the program runs on a machine that lacks them.
foreach(codec zstd lz4)
  find_path(WARPBOUND_${codec}_INCLUDE ${codec}.h REQUIRED)
  find_library(WARPBOUND_${codec}_LIBRARY NAMES lib${codec}.a ${codec} REQUIRED)
  target_include_directories(warpbound_inputs SYSTEM PUBLIC ${WARPBOUND_${codec}_INCLUDE})
  target_link_libraries(warpbound_inputs PUBLIC ${WARPBOUND_${codec}_LIBRARY})
endforeach()
