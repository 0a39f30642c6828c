find_package(ZLIB REQUIRED)
warpbound_library(traces USES warpbound_support ZLIB::ZLIB)
