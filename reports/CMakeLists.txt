warpbound_library(reports USES warpbound_support)
file(GLOB page_files CONFIGURE_DEPENDS html/page/*)
warpbound_embed(warpbound_reports html_page_files ${page_files})
