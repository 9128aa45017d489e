cmake_minimum_required(VERSION 3.25)

# No VERSION here: it would become CMAKE_PROJECT_VERSION in a parent project that has none.
project(strew DESCRIPTION "Scatter and segment reductions for CPUs and CUDA GPUs" LANGUAGES CXX)

find_package(Threads REQUIRED)

add_library(strew INTERFACE)
add_library(strew::strew ALIAS strew)
target_include_directories(strew INTERFACE $<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}/include>)
target_compile_features(strew INTERFACE cxx_std_17)
target_link_libraries(strew INTERFACE Threads::Threads)

# The consumer's own CUDA language brings the runtime and CUB, so this target looks for no toolkit.
add_library(strew_cuda INTERFACE)
add_library(strew::cuda ALIAS strew_cuda)
set_target_properties(strew_cuda PROPERTIES EXPORT_NAME cuda)
target_compile_features(strew_cuda INTERFACE cuda_std_17)
target_link_libraries(strew_cuda INTERFACE strew)

include(cmake/strew-compiled.cmake)

option(STREW_INSTALL "Install strew's headers and CMake package" ${PROJECT_IS_TOP_LEVEL})
if(STREW_INSTALL)
  include(cmake/install.cmake)
endif()

if(PROJECT_IS_TOP_LEVEL)
  include(cmake/development.cmake)
endif()
