# Installs the headers and a relocatable, architecture-independent CMake package.

include(CMakePackageConfigHelpers)
include(GNUInstallDirs)

# The version has one home, so that copied headers know it too.
set(config_header ${PROJECT_SOURCE_DIR}/include/strew/core/config.hpp)
set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${config_header})
file(STRINGS ${config_header} version REGEX "^#define STREW_VERSION_(MAJOR|MINOR|PATCH) ")
list(TRANSFORM version REPLACE "^#define [A-Z_]+ +([0-9]+).*" "\\1")
list(JOIN version "." version)

set(package_dir ${CMAKE_INSTALL_DATADIR}/cmake/strew)
write_basic_package_version_file(strew-config-version.cmake
  VERSION ${version} COMPATIBILITY SameMinorVersion ARCH_INDEPENDENT)

install(DIRECTORY include/strew TYPE INCLUDE)
install(TARGETS strew strew_cuda EXPORT strew-targets INCLUDES DESTINATION ${CMAKE_INSTALL_INCLUDEDIR})
install(EXPORT strew-targets NAMESPACE strew:: DESTINATION ${package_dir})
install(FILES cmake/strew-config.cmake cmake/strew-compiled.cmake cmake/strew.cpp cmake/strew.cu
  ${PROJECT_BINARY_DIR}/strew-config-version.cmake DESTINATION ${package_dir})
install(FILES LICENSE DESTINATION ${CMAKE_INSTALL_DATADIR}/doc/strew)
