# `cpack` in the build folder makes a .deb of each component, in its folder packages.

set(CPACK_GENERATOR DEB)
set(CPACK_SOURCE_GENERATOR "")
set(CPACK_PACKAGE_DIRECTORY ${PROJECT_BINARY_DIR}/packages)
set(CPACK_PACKAGE_CONTACT "Pulvinar's maintainers <maintainers@pulvinar.invalid>" CACHE STRING
    "The maintainer of the packages, as NAME <ADDRESS>")
set(CPACK_STRIP_FILES ON)
set(CPACK_INSTALL_DEFAULT_DIRECTORY_PERMISSIONS OWNER_READ OWNER_WRITE OWNER_EXECUTE
    GROUP_READ GROUP_EXECUTE WORLD_READ WORLD_EXECUTE) # Whatever the builder's umask.

set(CPACK_DEB_COMPONENT_INSTALL ON)
set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
set(CPACK_DEBIAN_PACKAGE_SECTION video)
set(CPACK_DEBIAN_PACKAGE_SHLIBDEPS ON)
set(CPACK_DEBIAN_PACKAGE_SHLIBDEPS_PRIVATE_DIRS ${CMAKE_LIBRARY_OUTPUT_DIRECTORY})
set(same_version "pulvinar (= ${PROJECT_VERSION})")

# No linker sees the libraries that are loaded at their first use.
foreach(library libavfilter libavdevice)
  string(REGEX MATCH "^[0-9]+" major "${LIBAV_LAZY_${library}_VERSION}")
  list(APPEND lazy_packages ${library}${major})
endforeach()

set(CPACK_DEBIAN_RUNTIME_PACKAGE_NAME pulvinar)
list(JOIN lazy_packages ", " CPACK_DEBIAN_RUNTIME_PACKAGE_DEPENDS)
set(CPACK_DEBIAN_RUNTIME_PACKAGE_RECOMMENDS fonts-dejavu-core)
set(CPACK_DEBIAN_RUNTIME_PACKAGE_SUGGESTS "pulvinar-cuda, gstreamer1.0-pulvinar")
get_target_property(soversion pulvinar_shared SOVERSION)
file(CONFIGURE OUTPUT shlibs CONTENT "libpulvinar ${soversion} pulvinar (>= ${PROJECT_VERSION})\n")
file(CONFIGURE OUTPUT triggers CONTENT "activate-noawait ldconfig\n")
set(CPACK_DEBIAN_RUNTIME_PACKAGE_CONTROL_EXTRA ${CMAKE_CURRENT_BINARY_DIR}/shlibs
                                               ${CMAKE_CURRENT_BINARY_DIR}/triggers)
set(CPACK_COMPONENT_RUNTIME_DESCRIPTION
    "Pulvinar finds what draws the eye in video. This is its program and library.")

set(CPACK_DEBIAN_DEVELOPMENT_PACKAGE_NAME pulvinar-dev)
set(CPACK_DEBIAN_DEVELOPMENT_PACKAGE_SECTION libdevel)
set(CPACK_DEBIAN_DEVELOPMENT_PACKAGE_DEPENDS ${same_version})
set(CPACK_COMPONENT_DEVELOPMENT_DESCRIPTION
    "The headers of Pulvinar's library, with files for CMake and pkg-config.")

set(CPACK_DEBIAN_GSTREAMER_PACKAGE_NAME gstreamer1.0-pulvinar)
set(CPACK_DEBIAN_GSTREAMER_PACKAGE_DEPENDS ${same_version})
set(CPACK_COMPONENT_GSTREAMER_DESCRIPTION "The GStreamer element pulvinarsaliency.")

# cuFFT has one name in NVIDIA's repository and another in Debian's, and often comes from neither.
if(PULVINAR_HAS_CUDA)
  file(REAL_PATH ${CUDA_cufft_LIBRARY} cufft)
  string(REGEX REPLACE ".*\\.so\\.([0-9]+).*" "\\1" cufft_major ${cufft})
  set(CPACK_DEBIAN_CUDA_PACKAGE_NAME pulvinar-cuda)
  set(CPACK_DEBIAN_CUDA_PACKAGE_DEPENDS ${same_version})
  set(CPACK_DEBIAN_CUDA_PACKAGE_RECOMMENDS
      "libcufft-${CUDAToolkit_VERSION_MAJOR}-${CUDAToolkit_VERSION_MINOR} | libcufft${cufft_major}")
  set(CPACK_DEBIAN_CUDA_PACKAGE_SUGGESTS libnccl2)
  set(CPACK_COMPONENT_CUDA_DESCRIPTION
      "Lets Pulvinar use NVIDIA GPUs. It needs their driver, and cuFFT of CUDA ${CUDAToolkit_VERSION_MAJOR}.")
endif()

# Debian wants the licence in each package, under the package's name.
function(pulvinar_copyright target component package)
  if(TARGET ${target})
    install(FILES copyright DESTINATION ${CMAKE_INSTALL_DATADIR}/doc/${package} COMPONENT ${component})
  endif()
endfunction()
pulvinar_copyright(pulvinar runtime pulvinar)
pulvinar_copyright(pulvinar_shared development pulvinar-dev)
pulvinar_copyright(pulvinar_cuda cuda pulvinar-cuda)
pulvinar_copyright(gstpulvinar gstreamer gstreamer1.0-pulvinar)

include(CPack)
