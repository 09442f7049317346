# pulvinar_layer(NAME [FOLDERS ...] [PUBLIC ...] [PRIVATE ...])
#
# Makes the library pulvinar_NAME of the .cpp files below the current folder, or below its FOLDERS.
# Code that calls CUDA (.cu files, and all that is in a folder named cuda) goes to the CUDA module.
function(pulvinar_layer name)
  cmake_parse_arguments(layer "" "" "FOLDERS;PUBLIC;PRIVATE" ${ARGN})
  list(TRANSFORM layer_FOLDERS APPEND /*.cpp OUTPUT_VARIABLE patterns)
  if(NOT patterns)
    set(patterns *.cpp)
  endif()
  file(GLOB_RECURSE sources CONFIGURE_DEPENDS ${patterns})
  list(FILTER sources EXCLUDE REGEX "/src/${name}/(cuda/|main\\.cpp)")
  add_library(pulvinar_${name} STATIC ${sources})
  target_include_directories(pulvinar_${name} PUBLIC ${PROJECT_SOURCE_DIR}/src)
  target_link_libraries(pulvinar_${name} PUBLIC ${layer_PUBLIC} PRIVATE ${layer_PRIVATE})

  file(GLOB_RECURSE cuda_sources CONFIGURE_DEPENDS *.cu cuda/*.cpp)
  if(PULVINAR_HAS_CUDA AND cuda_sources)
    target_sources(pulvinar_cuda PRIVATE ${cuda_sources})
  endif()
endfunction()

# Nothing links to the module: it is loaded at run time, and only where there is a driver.
if(PULVINAR_HAS_CUDA)
  add_library(pulvinar_cuda MODULE)
  target_link_libraries(pulvinar_cuda PRIVATE pulvinar_kernels CUDA::cudart_static CUDA::cufft)
  target_link_options(pulvinar_cuda PRIVATE ${PULVINAR_NO_UNDEFINED} LINKER:--as-needed)
  set_target_properties(pulvinar_cuda PROPERTIES LINKER_LANGUAGE CXX)
endif()
