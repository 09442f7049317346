find_package(fmt REQUIRED)
find_package(nlohmann_json REQUIRED)
find_package(spdlog REQUIRED)
find_package(Threads REQUIRED)

pulvinar_layer(core PUBLIC fmt::fmt Threads::Threads
               PRIVATE nlohmann_json::nlohmann_json spdlog::spdlog)
target_include_directories(pulvinar_core PUBLIC ${PROJECT_SOURCE_DIR}/include)
set_source_files_properties(version.cpp PROPERTIES COMPILE_DEFINITIONS
                            PULVINAR_VERSION="${PROJECT_VERSION}")

# NVTX is only a header, which looks for a profiler at run time.
if(PULVINAR_HAS_CUDA)
  target_include_directories(pulvinar_core SYSTEM PRIVATE ${CUDAToolkit_INCLUDE_DIRS})
  target_link_libraries(pulvinar_core PRIVATE ${CMAKE_DL_LIBS})
endif()
