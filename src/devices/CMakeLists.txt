pulvinar_layer(devices PUBLIC pulvinar_core PRIVATE ${CMAKE_DL_LIBS})
set_property(SOURCE cuda_module.cpp module_path.cpp PROPERTY COMPILE_DEFINITIONS
             PULVINAR_HAS_CUDA=$<BOOL:${PULVINAR_HAS_CUDA}>
             PULVINAR_BIN_TO_LIB="${PULVINAR_BIN_TO_LIB}")
