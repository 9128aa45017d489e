# Enables the CUDA language for the tests and the benchmark, by default where nvcc is found.

if(NOT DEFINED STREW_ENABLE_CUDA)
  include(CheckLanguage)
  check_language(CUDA)
endif()
if(CMAKE_CUDA_COMPILER)
  set(nvcc_found ON)
else()
  set(nvcc_found OFF)
endif()
option(STREW_ENABLE_CUDA "Build the CUDA tests and benchmarks" ${nvcc_found})

if(STREW_ENABLE_CUDA)
  # A shared runtime can be swapped for a simulator's.
  set(CMAKE_CUDA_RUNTIME_LIBRARY Shared CACHE STRING "How to link the CUDA runtime")
  set(CMAKE_CUDA_STANDARD 17)
  set(CMAKE_CUDA_EXTENSIONS OFF)
  enable_language(CUDA)
endif()
