warpbound_library(worker USES warpbound_preparation)
if(WARPBOUND_HAS_CUDA)
  target_link_libraries(warpbound_worker PUBLIC warpbound_runner)
endif()
