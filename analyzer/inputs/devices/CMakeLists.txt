warpbound_library(devices USES warpbound_json)
file(GLOB profiles CONFIGURE_DEPENDS ${PROJECT_SOURCE_DIR}/devices/*.json)
warpbound_embed(warpbound_devices builtin_profile_files ${profiles})
