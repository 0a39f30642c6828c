warpbound_library(recorder USES warpbound_devices Threads::Threads)
