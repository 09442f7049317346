find_package(PkgConfig REQUIRED)
pkg_check_modules(HTTPLIB REQUIRED IMPORTED_TARGET GLOBAL cpp-httplib)
pkg_check_modules(PROMETHEUS REQUIRED IMPORTED_TARGET prometheus-cpp-core)

pulvinar_layer(serve PUBLIC pulvinar_stream
               PRIVATE PkgConfig::HTTPLIB PkgConfig::PROMETHEUS)

# Each file of the page becomes an entry of the table in routes.cpp.
set(type.html "text/html; charset=utf-8")
set(type.css "text/css; charset=utf-8")
set(type.js "text/javascript; charset=utf-8")
set(type.svg "image/svg+xml")
file(GLOB page_files CONFIGURE_DEPENDS page/*)
set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${page_files})
foreach(file ${page_files})
  cmake_path(GET file FILENAME name)
  cmake_path(GET file EXTENSION extension)
  file(READ ${file} text)
  string(APPEND entries "PageFile{\"/${name}\", \"${type${extension}}\", R\"page(${text})page\"},\n")
endforeach()
file(CONFIGURE OUTPUT page_files.inc CONTENT "@entries@" @ONLY)
target_include_directories(pulvinar_serve PRIVATE ${CMAKE_CURRENT_BINARY_DIR})
