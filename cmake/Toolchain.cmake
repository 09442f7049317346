# Language level, warnings, sanitizers and output folders, for every target.

option(PULVINAR_WERROR "Treat compiler warnings as errors" OFF)
set(PULVINAR_SANITIZE "" CACHE STRING "Value of -fsanitize, such as address,undefined")

if(NOT CMAKE_BUILD_TYPE AND NOT CMAKE_CONFIGURATION_TYPES)
  set(CMAKE_BUILD_TYPE Release CACHE STRING "Build type" FORCE)
endif()

set(CMAKE_CXX_STANDARD 20)
set(CMAKE_CXX_STANDARD_REQUIRED ON)
set(CMAKE_CXX_EXTENSIONS OFF)
set(CMAKE_CXX_VISIBILITY_PRESET hidden)
set(CMAKE_VISIBILITY_INLINES_HIDDEN ON)
set(CMAKE_POSITION_INDEPENDENT_CODE ON)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)
set(CMAKE_RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/bin)
set(CMAKE_LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/lib)

find_program(CCACHE_PROGRAM ccache)
if(CCACHE_PROGRAM)
  # With paths relative to the checkout, another one, such as pip's, finds what this has compiled.
  set(CMAKE_CXX_COMPILER_LAUNCHER env CCACHE_BASEDIR=${PROJECT_SOURCE_DIR} ${CCACHE_PROGRAM})
  set(CMAKE_CUDA_COMPILER_LAUNCHER ${CMAKE_CXX_COMPILER_LAUNCHER})
endif()

add_compile_options(
  "$<$<COMPILE_LANGUAGE:CXX>:-Wall;-Wextra;-Wshadow;-Wnon-virtual-dtor;-fno-math-errno>"
  "$<$<AND:$<COMPILE_LANGUAGE:CXX>,$<BOOL:${PULVINAR_WERROR}>>:-Werror>")

if(PULVINAR_SANITIZE)
  add_compile_options(-fsanitize=${PULVINAR_SANITIZE} -fno-sanitize-recover=all
                      -fno-omit-frame-pointer)
  add_link_options(-fsanitize=${PULVINAR_SANITIZE})
  add_compile_options(-fno-sanitize=vptr) # TBB's flow graph uses a task after it has destroyed it.
  # Checks of every pointer add half to the time to compile, and ASan finds most of the same faults.
  add_compile_options(-fno-sanitize=null,alignment,pointer-overflow,object-size)
  if(PULVINAR_SANITIZE STREQUAL "thread")
    add_compile_options(-fsanitize-ignorelist=${PROJECT_SOURCE_DIR}/tests/thread_ignorelist.txt)
  endif()
  # Checked code is slow to optimise, and only the loops over pixels repay it.
  cmake_language(DEFER CALL target_compile_options pulvinar_kernels PRIVATE -O1)
  cmake_language(DEFER CALL target_compile_options pulvinar_models PRIVATE -O1)
else()
  # Not with sanitizers, whose own symbols Clang leaves to the program.
  set(PULVINAR_NO_UNDEFINED LINKER:--no-undefined)
endif()

include(Unity)
