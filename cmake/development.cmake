# Tests, examples and the benchmark. Only read when strew is the top-level project.

option(BUILD_TESTING "Build the tests" ON)
option(STREW_BUILD_EXAMPLES "Build the examples" ${BUILD_TESTING})
option(STREW_BUILD_BENCH "Build strew-bench" ${BUILD_TESTING})
option(STREW_TEST_TOOLCHAIN "Also test headers alone, misuse, packaging, other flags and the largest sizes"
  ${BUILD_TESTING})
if(NOT BUILD_TESTING AND NOT STREW_BUILD_EXAMPLES AND NOT STREW_BUILD_BENCH)
  return()
endif()

set(STREW_DATA_DIR ${PROJECT_SOURCE_DIR}/../shared/data CACHE PATH "Real graphs; tests that need them skip without it")

set(CMAKE_CXX_STANDARD 17 CACHE STRING "The C++ standard of the tests and the benchmark")
set(CMAKE_CXX_EXTENSIONS OFF)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)

include(${CMAKE_CURRENT_LIST_DIR}/cuda.cmake)
include(${CMAKE_CURRENT_LIST_DIR}/dependencies.cmake)
include(${CMAKE_CURRENT_LIST_DIR}/quick_kernels.cmake)
include(${CMAKE_CURRENT_LIST_DIR}/sanitizers.cmake)
include(${CMAKE_CURRENT_LIST_DIR}/warnings.cmake)

# strew::compiled was defined before those settings, so it takes them here.
get_directory_property(options COMPILE_OPTIONS)
target_compile_options(strew_compiled PRIVATE ${options})
set_target_properties(strew_compiled PROPERTIES CXX_STANDARD ${CMAKE_CXX_STANDARD} CXX_EXTENSIONS OFF EXPORT_COMPILE_COMMANDS ON)
strew_enable_warnings(strew_compiled)
if(STREW_ENABLE_CUDA)
  strew_add_cuda_library()
  strew_enable_warnings(strew_cuda_library)
endif()

if(BUILD_TESTING)
  enable_testing()
endif()
if(STREW_BUILD_BENCH)
  add_subdirectory(bench)
endif()
if(STREW_BUILD_EXAMPLES)
  add_subdirectory(examples)
endif()
if(BUILD_TESTING)
  add_subdirectory(tests)
endif()
