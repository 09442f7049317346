# One libFuzzer program for each NAME_fuzzer.cpp. Seeds are in seeds/NAME. Outside the fuzz preset
# they are only listed, for clang-tidy.
set(CMAKE_UNITY_BUILD OFF) # Each defines the same entry point.
file(GLOB fuzzers CONFIGURE_DEPENDS *_fuzzer.cpp)
if(NOT PULVINAR_SANITIZE MATCHES "fuzzer")
  add_library(fuzzers OBJECT EXCLUDE_FROM_ALL ${fuzzers} stage_kinds.cpp)
  target_link_libraries(fuzzers PRIVATE pulvinar_core)
  return()
endif()

# The parsers alone: their layers would bring most of the product with them.
set(parsers models/files/safetensors.cpp models/gaze/gaze_model.cpp
            models/files/tensor_files.cpp models/events/shapes.cpp
            models/recognition/background.cpp models/recognition/class_names.cpp
            models/svm/feature_vectors.cpp models/svm/linear_svm.cpp models/svm/svm_storage.cpp
            models/svm/whitening.cpp kernels/cpu/parallel.cpp kernels/products/dot_products_cpu.cpp
            models/avc/program.cpp models/expression/chain.cpp models/expression/compiler.cpp
            models/expression/expression.cpp models/expression/graph.cpp
            models/expression/parser.cpp models/expression/printer.cpp
            media/read/jpeg_size.cpp media/read/splices.cpp media/read/resync.cpp
            media/locator.cpp media/read/exif.cpp media/read/fragments.cpp
            operators/filter_text.cpp stream/jobs/names.cpp
            eval/csv.cpp eval/files.cpp eval/listed_clips.cpp eval/number.cpp eval/table.cpp)
list(TRANSFORM parsers PREPEND ${PROJECT_SOURCE_DIR}/src/)
file(GLOB options CONFIGURE_DEPENDS ${PROJECT_SOURCE_DIR}/src/options/*.cpp)
add_library(fuzzed_parsers STATIC ${parsers} ${options} stage_kinds.cpp)
set_target_properties(fuzzed_parsers PROPERTIES UNITY_BUILD ${PULVINAR_UNITY})
set_source_files_properties(${PROJECT_SOURCE_DIR}/src/kernels/products/dot_products_cpu.cpp
                            PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON)
find_package(TBB REQUIRED)
find_package(ZLIB REQUIRED)
find_package(tomlplusplus REQUIRED)
target_link_libraries(fuzzed_parsers PUBLIC pulvinar_devices ${CSV_LIBRARY} TBB::tbb
                      PkgConfig::HIGHWAY tomlplusplus::tomlplusplus ZLIB::ZLIB)
target_compile_definitions(fuzzed_parsers PRIVATE HWY_COMPILE_ONLY_STATIC)

add_custom_target(fuzzers)
foreach(source ${fuzzers})
  get_filename_component(fuzzer ${source} NAME_WE)
  string(REPLACE _fuzzer "" name ${fuzzer})
  add_executable(${fuzzer} ${source})
  target_link_libraries(${fuzzer} PRIVATE fuzzed_parsers)
  target_link_options(${fuzzer} PRIVATE -fsanitize=fuzzer)
  add_dependencies(fuzzers ${fuzzer})

  # New finds go to the first folder, and never to the seeds.
  set(corpus ${CMAKE_CURRENT_BINARY_DIR}/${name})
  file(MAKE_DIRECTORY ${corpus})
  add_test(NAME ${fuzzer} COMMAND ${fuzzer} -seed=1 -runs=50000 -max_total_time=20 -max_len=1024
                                  ${corpus} ${CMAKE_CURRENT_SOURCE_DIR}/seeds/${name})
  set_tests_properties(${fuzzer} PROPERTIES LABELS fuzz)
endforeach()

# Only this one defines the families() that the file's reader calls.
target_sources(recogniser_fuzzer PRIVATE ${PROJECT_SOURCE_DIR}/src/models/recognition/model_file.cpp)
