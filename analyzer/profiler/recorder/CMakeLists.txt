warpbound_library(recorder USES warpbound_plans warpbound_devices Threads::Threads)
