find_package(nlohmann_json REQUIRED)

pulvinar_layer(api PUBLIC pulvinar_stream PRIVATE pulvinar_serve nlohmann_json::nlohmann_json)
add_library(pulvinar::static ALIAS pulvinar_api)

add_library(pulvinar_shared SHARED $<TARGET_OBJECTS:pulvinar_api>)
add_library(pulvinar::pulvinar ALIAS pulvinar_shared)
target_link_libraries(pulvinar_shared PRIVATE pulvinar_api)
target_compile_features(pulvinar_shared INTERFACE cxx_std_17)
target_include_directories(pulvinar_shared INTERFACE
                           $<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}/include>)

# The soname rises only when a program that was built earlier would no longer run.
set(exports ${CMAKE_CURRENT_SOURCE_DIR}/exports.map)
set_target_properties(pulvinar_shared PROPERTIES OUTPUT_NAME pulvinar EXPORT_NAME pulvinar
                      VERSION ${PROJECT_VERSION} SOVERSION 0 LINKER_LANGUAGE CXX
                      LINK_DEPENDS ${exports})

# It is never unloaded, since TBB's threads and libav's log outlive their use, and run its code.
target_link_options(pulvinar_shared PRIVATE LINKER:--version-script=${exports} LINKER:-z,nodelete
                    ${PULVINAR_NO_UNDEFINED} LINKER:--as-needed)
if(PULVINAR_HAS_CUDA)
  add_dependencies(pulvinar_shared pulvinar_cuda)
endif()
