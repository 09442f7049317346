find_package(CLI11 REQUIRED)

pulvinar_layer(cli PUBLIC pulvinar_stream $<TARGET_NAME_IF_EXISTS:pulvinar_bench>
               PRIVATE pulvinar_eval pulvinar_learn pulvinar_serve pulvinar_watch CLI11::CLI11)

# This code runs once, and CLI11 takes several times as long to optimise.
target_compile_options(pulvinar_cli PRIVATE -O0)

add_executable(pulvinar main.cpp)
target_link_libraries(pulvinar PRIVATE pulvinar_cli)
if(PULVINAR_HAS_CUDA)
  add_dependencies(pulvinar pulvinar_cuda)
endif()
