find_package(nlohmann_json REQUIRED)
find_package(PkgConfig REQUIRED)
find_package(ZLIB REQUIRED)
pkg_check_modules(PANGO REQUIRED IMPORTED_TARGET GLOBAL pangocairo)
find_path(SVM_INCLUDE_DIR svm.h PATH_SUFFIXES libsvm REQUIRED)
find_library(SVM_LIBRARY svm REQUIRED)

pulvinar_layer(models PUBLIC pulvinar_kernels
               PRIVATE PkgConfig::PANGO nlohmann_json::nlohmann_json ZLIB::ZLIB ${SVM_LIBRARY})
target_include_directories(pulvinar_models SYSTEM PRIVATE ${SVM_INCLUDE_DIR})

find_path(ONNXRUNTIME_INCLUDE_DIR onnxruntime_c_api.h HINTS ${PROJECT_SOURCE_DIR}/build/include
          PATH_SUFFIXES onnxruntime)
if(ONNXRUNTIME_INCLUDE_DIR)
  target_include_directories(pulvinar_models SYSTEM PRIVATE ${ONNXRUNTIME_INCLUDE_DIR})
  set_source_files_properties(onnx/no_runtime.cpp PROPERTIES HEADER_FILE_ONLY ON)
  # Every build of this checkout uses what scripts/fetch-onnxruntime has fetched.
  set(fetched ${PROJECT_SOURCE_DIR}/build/lib/onnxruntime)
  if(EXISTS ${fetched} AND NOT EXISTS ${CMAKE_LIBRARY_OUTPUT_DIRECTORY}/onnxruntime)
    file(MAKE_DIRECTORY ${CMAKE_LIBRARY_OUTPUT_DIRECTORY})
    file(CREATE_LINK ${fetched} ${CMAKE_LIBRARY_OUTPUT_DIRECTORY}/onnxruntime SYMBOLIC)
  endif()
else()
  message(STATUS "Without the header of ONNX Runtime, this build cannot run users' networks")
  set_source_files_properties(onnx/runtime.cpp onnx/session.cpp PROPERTIES HEADER_FILE_ONLY ON)
endif()

# Its loops over cells are vectorised only if a comparison cannot trap.
set_source_files_properties(view/display_gain.cpp PROPERTIES
                            COMPILE_OPTIONS "-fno-trapping-math")

set(weights ${PROJECT_SOURCE_DIR}/weights/gaze.safetensors)
set_source_files_properties(gaze/builtin_model.cpp PROPERTIES OBJECT_DEPENDS ${weights}
                            COMPILE_DEFINITIONS PULVINAR_GAZE_WEIGHTS="${weights}")

# For bench/avc.py, which builds it.
add_executable(avc_rate EXCLUDE_FROM_ALL ${PROJECT_SOURCE_DIR}/bench/avc_rate.cpp)
target_link_libraries(avc_rate PRIVATE pulvinar_models)
