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
  # Without a device, PTX alone is quickest to build, and is what a simulator runs.
  if(NOT DEFINED CMAKE_CUDA_ARCHITECTURES AND NOT DEFINED ENV{CUDAARCHS})
    execute_process(COMMAND nvidia-smi --list-gpus OUTPUT_VARIABLE gpus ERROR_QUIET)
    set(architectures 90-virtual)
    if(gpus MATCHES "^GPU 0")
      set(architectures native)
    endif()
    set(CMAKE_CUDA_ARCHITECTURES ${architectures} CACHE STRING "The GPUs to build the tests and benchmarks for")
  endif()

  # A shared runtime can be swapped for a simulator's.
  set(CMAKE_CUDA_RUNTIME_LIBRARY Shared CACHE STRING "How to link the CUDA runtime")
  set(CMAKE_CUDA_STANDARD 17)
  set(CMAKE_CUDA_EXTENSIONS OFF)
  enable_language(CUDA)
endif()
