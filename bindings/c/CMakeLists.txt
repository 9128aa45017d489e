# The C interface, as the shared library strew::c. Build this directory alone, or add it to a project.
cmake_minimum_required(VERSION 3.25)
project(strew_c DESCRIPTION "The C interface of strew" LANGUAGES CXX)

set(STREW_C_KERNELS
  reduce-stored-float32-int64-sum reduce-stored-float32-int64-mean reduce-stored-float32-int64-min
  reduce-stored-float32-int64-max reduce-stored-float32-int64-argmin reduce-stored-float32-int64-argmax
  reduce-gathered-float32-int64-sum reduce-gathered-float32-int64-mean reduce-weighted_gathered-float32-int64-sum
  weighted_scatter-float32-int64-sum softmax-float32-int64-linear gather-float32-int64 make_plan-int64
  CACHE STRING "The kernels of the C interface")

if("${STREW_C_KERNELS};" MATCHES "-cuda;")
  enable_language(CUDA)
endif()

include(library.cmake)
strew_add_c_library(strew_c ${STREW_C_KERNELS})
add_library(strew::c ALIAS strew_c)

set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS include/strew_c/common.h)
file(STRINGS include/strew_c/common.h version REGEX "^#define STREW_C_VERSION ")
string(REGEX MATCH "[0-9]+" version "${version}")
set_target_properties(strew_c PROPERTIES SOVERSION ${version} EXPORT_NAME c)

# A package apart from strew's, which holds no binary and needs a C++ compiler.
include(CMakePackageConfigHelpers)
include(GNUInstallDirs)
set(package_dir ${CMAKE_INSTALL_LIBDIR}/cmake/strew_c)
write_basic_package_version_file(strew_c-config-version.cmake VERSION ${version} COMPATIBILITY SameMajorVersion)
install(TARGETS strew_c EXPORT strew_c-targets INCLUDES DESTINATION ${CMAKE_INSTALL_INCLUDEDIR})
install(EXPORT strew_c-targets NAMESPACE strew:: DESTINATION ${package_dir})
install(FILES strew_c-config.cmake ${PROJECT_BINARY_DIR}/strew_c-config-version.cmake DESTINATION ${package_dir})
install(DIRECTORY include/ TYPE INCLUDE)
