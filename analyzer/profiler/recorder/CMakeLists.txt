warpbound_library(recorder HOT USES warpbound_plans warpbound_python warpbound_devices Threads::Threads)
