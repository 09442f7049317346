find_package(PkgConfig REQUIRED)
find_package(TBB REQUIRED)
pkg_check_modules(FFTW REQUIRED IMPORTED_TARGET fftw3f)
pkg_check_modules(HIGHWAY REQUIRED IMPORTED_TARGET GLOBAL libhwy)

pulvinar_layer(kernels PUBLIC pulvinar_devices PRIVATE TBB::tbb PkgConfig::FFTW PkgConfig::HIGHWAY)

# Highway includes a CPU kernel's file again for each instruction set, so it cannot be batched.
file(GLOB_RECURSE cpu_kernels CONFIGURE_DEPENDS *_cpu.cpp)
set_source_files_properties(${cpu_kernels} PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON)

# On x86 that leaves AVX-512, AVX2 and plain code. Those between add build time and little else.
set(unwanted "HWY_SSSE3|HWY_SSE4|HWY_AVX3_DL")
# On Arm it leaves NEON. The kernels keep vectors in arrays, which SVE's sizeless types cannot be in.
string(APPEND unwanted "|HWY_SVE|HWY_SVE2|HWY_SVE_256|HWY_SVE2_128")
if(PULVINAR_SANITIZE) # Such a build is only for tests here, so what cannot run here is left out.
  file(STRINGS /proc/cpuinfo avx512 REGEX avx512f LIMIT_COUNT 1)
  if(NOT avx512)
    string(APPEND unwanted "|HWY_AVX3")
  endif()
endif()
target_compile_definitions(pulvinar_kernels PRIVATE "HWY_DISABLED_TARGETS=(${unwanted})")

# Unless its tiles of sums are unrolled into registers, a sanitizer checks every multiplication.
set_source_files_properties(gaze/layer_cpu.cpp gaze/network_cpu.cpp lcnp/connections_cpu.cpp
                            PROPERTIES COMPILE_OPTIONS -O3)
set_source_files_properties(products/dot_products_cpu.cpp PROPERTIES COMPILE_OPTIONS -O3)
set_source_files_properties(hmax/distances_cpu.cpp PROPERTIES COMPILE_OPTIONS -O3)

# Loops with choices in them are vectorised only if a comparison cannot trap.
set_source_files_properties(sweep/sweep_cpu.cpp peaks/peaks_cpu.cpp PROPERTIES
                            COMPILE_OPTIONS -fno-trapping-math)
set_source_files_properties(novelty/background_subtractor_cpu.cpp PROPERTIES
                            COMPILE_OPTIONS "-fno-trapping-math;-fno-math-errno")

# These give the same bits on every back end, so no product may be fused with a sum.
set_source_files_properties(avc/cortex_kernels_cpu.cpp expression/passes_cpu.cpp PROPERTIES
                            COMPILE_OPTIONS "-ffp-contract=off;-fno-trapping-math")
if(PULVINAR_HAS_CUDA)
  set_source_files_properties(avc/cortex_kernels_cuda.cu expression/expression_evaluator_cuda.cu
                              TARGET_DIRECTORY pulvinar_cuda PROPERTIES COMPILE_OPTIONS -fmad=false)
endif()
