# A project of its own, for an installed Pulvinar:
#
#   cmake -S examples -B examples-build && cmake --build examples-build
cmake_minimum_required(VERSION 3.22)
project(pulvinar_examples LANGUAGES CXX)

if(NOT TARGET pulvinar::pulvinar) # Pulvinar's own tests build these too.
  find_package(pulvinar 0.1 REQUIRED)
endif()

foreach(example follow_spot overlay_filter first_shot focus_stage)
  add_executable(${example} ${example}.cpp)
  target_link_libraries(${example} PRIVATE pulvinar::pulvinar)
endforeach()
