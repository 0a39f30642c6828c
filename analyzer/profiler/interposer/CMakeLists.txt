warpbound_library(interposer USES Threads::Threads ${CMAKE_DL_LIBS})
