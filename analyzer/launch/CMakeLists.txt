warpbound_library(launch USES warpbound_models warpbound_support EXCEPT "^preparation/")
add_subdirectory(preparation)
