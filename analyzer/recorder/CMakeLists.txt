warpbound_library(recorder USES warpbound_devices Threads::Threads)
warpbound_skip_optimising(profile_settings.cpp stall_file.cpp)
