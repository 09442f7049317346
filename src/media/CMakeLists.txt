find_package(PkgConfig REQUIRED)
pkg_check_modules(LIBAV REQUIRED IMPORTED_TARGET GLOBAL
                  libavformat>=59.27 libavcodec libavutil libswscale libswresample)
# These two double the time to start, and few runs need them: see libav/lazy_library.h.
pkg_check_modules(LIBAV_LAZY REQUIRED libavfilter libavdevice)

pulvinar_layer(media PUBLIC pulvinar_devices PRIVATE pulvinar_kernels PkgConfig::LIBAV ${CMAKE_DL_LIBS})
