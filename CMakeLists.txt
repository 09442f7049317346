cmake_minimum_required(VERSION 3.22)
project(pulvinar VERSION 0.1.0 DESCRIPTION "Streaming visual saliency" LANGUAGES C CXX)

list(APPEND CMAKE_MODULE_PATH ${PROJECT_SOURCE_DIR}/cmake)
option(PULVINAR_TESTS "Build the tests" ON)

include(Folders)
include(Toolchain)
include(Cuda)
include(Layers)

# From the bottom up: a layer links only to those before it.
foreach(layer core devices kernels models operators media options stream eval learn serve watch bench cli manual api gst python)
  if(EXISTS ${PROJECT_SOURCE_DIR}/src/${layer}/CMakeLists.txt)
    add_subdirectory(src/${layer})
  endif()
endforeach()

if(NOT SKBUILD) # A wheel has its own layout: see src/python.
  add_subdirectory(packaging)
endif()

if(PULVINAR_TESTS)
  enable_testing()
  add_subdirectory(tests)
endif()
