# With PULVINAR_UNITY, the sources of each target are compiled in batches, which takes about a third
# of the time. So names that are private to a file must still be unique in their target's namespace.

option(PULVINAR_UNITY "Compile sources in batches: faster from cold, slower after one edit" OFF)
if(NOT PULVINAR_UNITY)
  return()
endif()

set(CMAKE_UNITY_BUILD ON)
set(CMAKE_UNITY_BUILD_BATCH_SIZE 24)

# GCC takes a source that is included for a header.
add_compile_options("$<$<COMPILE_LANG_AND_ID:CXX,GNU>:-Wno-subobject-linkage>")
if(CMAKE_CXX_COMPILER_ID STREQUAL GNU AND CMAKE_CXX_COMPILER_VERSION VERSION_LESS 13)
  # It sees overlaps inside std::string that cannot be, depending on what it inlines.
  add_compile_options("$<$<COMPILE_LANGUAGE:CXX>:-Wno-restrict>")
endif()

# CMake batches CUDA sources only from version 3.31. A file with flags of its own stays alone.
function(pulvinar_batch_cuda_sources target)
  if(NOT TARGET ${target} OR CMAKE_VERSION VERSION_GREATER_EQUAL 3.31)
    return()
  endif()
  get_target_property(sources ${target} SOURCES)
  list(FILTER sources INCLUDE REGEX "\\.cu$")
  set(count 0)
  foreach(source ${sources})
    get_source_file_property(flags ${source} TARGET_DIRECTORY ${target} COMPILE_OPTIONS)
    if(NOT flags)
      math(EXPR batch "${count} / ${CMAKE_UNITY_BUILD_BATCH_SIZE}")
      math(EXPR count "${count} + 1")
      file(RELATIVE_PATH path ${PROJECT_SOURCE_DIR}/src ${source})
      string(APPEND includes_${batch} "#include \"${path}\"\n")
      set_source_files_properties(${source} TARGET_DIRECTORY ${target} PROPERTIES HEADER_FILE_ONLY ON)
    endif()
  endforeach()
  foreach(index RANGE ${batch})
    set(joined ${PROJECT_BINARY_DIR}/cuda/unity_${index}.cu)
    file(CONFIGURE OUTPUT ${joined} CONTENT "${includes_${index}}")
    target_sources(${target} PRIVATE ${joined})
  endforeach()
endfunction()
cmake_language(DEFER CALL pulvinar_batch_cuda_sources pulvinar_cuda)
