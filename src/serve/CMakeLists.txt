find_package(PkgConfig REQUIRED)
pkg_check_modules(HTTPLIB REQUIRED IMPORTED_TARGET GLOBAL cpp-httplib)
pkg_check_modules(PROMETHEUS REQUIRED IMPORTED_TARGET prometheus-cpp-core)

pulvinar_layer(serve PUBLIC pulvinar_stream
               PRIVATE PkgConfig::HTTPLIB PkgConfig::PROMETHEUS)

# Each file of the page becomes a string literal, for routes.cpp to include.
file(GLOB page_files CONFIGURE_DEPENDS RELATIVE ${CMAKE_CURRENT_SOURCE_DIR} page/*)
set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${page_files})
foreach(file ${page_files})
  file(READ ${file} text)
  file(CONFIGURE OUTPUT ${file}.inc CONTENT [[R"page(@text@)page"]] @ONLY)
endforeach()
target_include_directories(pulvinar_serve PRIVATE ${CMAKE_CURRENT_BINARY_DIR})
