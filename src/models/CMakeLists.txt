find_package(nlohmann_json REQUIRED)
find_package(PkgConfig REQUIRED)
pkg_check_modules(PANGO REQUIRED IMPORTED_TARGET GLOBAL pangocairo)
find_path(SVM_INCLUDE_DIR svm.h PATH_SUFFIXES libsvm REQUIRED)
find_library(SVM_LIBRARY svm REQUIRED)

pulvinar_layer(models PUBLIC pulvinar_kernels
               PRIVATE PkgConfig::PANGO nlohmann_json::nlohmann_json ${SVM_LIBRARY})
target_include_directories(pulvinar_models SYSTEM PRIVATE ${SVM_INCLUDE_DIR})

set(weights ${PROJECT_SOURCE_DIR}/weights/gaze.safetensors)
set_source_files_properties(gaze/builtin_model.cpp PROPERTIES OBJECT_DEPENDS ${weights}
                            COMPILE_DEFINITIONS PULVINAR_GAZE_WEIGHTS="${weights}")

# For bench/avc.py, which builds it.
add_executable(avc_rate EXCLUDE_FROM_ALL ${PROJECT_SOURCE_DIR}/bench/avc_rate.cpp)
target_link_libraries(avc_rate PRIVATE pulvinar_models)
