# The C interface, with the additions of strew_bench.h. compare.py builds this directory as a project of its own, and
# names the kernels that its cases need.
cmake_minimum_required(VERSION 3.25)
project(strew_bench_c LANGUAGES CXX)

if(PROJECT_IS_TOP_LEVEL)
  set(CMAKE_CXX_STANDARD 17)
  add_compile_options(-O2)
  add_subdirectory(../support support)
  set(kernels ${STREW_C_KERNELS})
else() # Only to show that the additions compile
  add_compile_options(-O0 -DSTREW_NO_SIMD)
  set(kernels fused_statistics-float32-int64 relu_message-float32-int64-sum)
endif()

include(../../bindings/c/library.cmake)
strew_add_c_library(strew_bench_c ${kernels})
target_sources(strew_bench_c PRIVATE strew_bench.cpp)
target_include_directories(strew_bench_c PRIVATE .)
target_link_libraries(strew_bench_c PRIVATE strew_bench_support)
target_compile_definitions(strew_bench_c PRIVATE
  STREW_C_COMPILER="${CMAKE_CXX_COMPILER_ID} ${CMAKE_CXX_COMPILER_VERSION}")
