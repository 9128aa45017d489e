# The wheel's library: the C interface, with the kernels that strew_torch/_catalog.py lists. pip runs this.
cmake_minimum_required(VERSION 3.25)
project(strew_torch LANGUAGES CXX)

set(package ${PROJECT_SOURCE_DIR}/strew_torch)
find_package(Python REQUIRED COMPONENTS Interpreter)
execute_process(COMMAND ${Python_EXECUTABLE} ${package}/_catalog.py OUTPUT_VARIABLE kernels COMMAND_ERROR_IS_FATAL ANY)
set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${package}/_catalog.py)

# An sdist has strew's headers, but not its CMake project.
find_package(Threads REQUIRED)
add_library(strew::strew INTERFACE IMPORTED)
target_include_directories(strew::strew INTERFACE ${package}/include)
target_compile_features(strew::strew INTERFACE cxx_std_17)
target_link_libraries(strew::strew INTERFACE Threads::Threads)
set(CMAKE_NO_SYSTEM_FROM_IMPORTED ON)

# With OpenMP, kernels run on torch's threads instead of competing with them.
find_package(OpenMP COMPONENTS CXX)
option(STREW_C_OPENMP "Run on OpenMP's threads, and not on strew's own" ${OpenMP_FOUND})

include(${package}/c/library.cmake)
strew_add_c_library(strew_c ${kernels})
# Neighbours in the list share the parsing of the headers, and many templates.
set_target_properties(strew_c PROPERTIES UNITY_BUILD ON UNITY_BUILD_BATCH_SIZE 8 SUFFIX .so)

# The same kernels for CUDA, in a second library, which a process loads only when it meets a CUDA tensor.
option(STREW_TORCH_CUDA "Build the kernels for CUDA too, with nvcc" $ENV{STREW_TORCH_CUDA})
if(STREW_TORCH_CUDA)
  # Without a GPU to ask, PTX serves them all.
  if(NOT DEFINED CMAKE_CUDA_ARCHITECTURES AND NOT DEFINED ENV{CUDAARCHS})
    execute_process(COMMAND nvidia-smi --list-gpus OUTPUT_VARIABLE gpus ERROR_QUIET)
    set(CMAKE_CUDA_ARCHITECTURES 75-virtual)
    if(gpus MATCHES "^GPU 0")
      set(CMAKE_CUDA_ARCHITECTURES native)
    endif()
  endif()
  enable_language(CUDA)
  set(CMAKE_CUDA_FLAGS_RELEASE -O1) # For the host's code. The device's is optimised regardless.

  list(TRANSFORM kernels APPEND -cuda OUTPUT_VARIABLE cuda_kernels)
  list(FILTER cuda_kernels EXCLUDE REGEX "^quantize-") # That verb runs on the host.
  strew_add_c_library(strew_c_cuda ${cuda_kernels})
  install(TARGETS strew_c_cuda LIBRARY DESTINATION strew_torch)
  list(APPEND kernels ${cuda_kernels})
endif()

list(JOIN kernels "\n" lines)
file(WRITE ${PROJECT_BINARY_DIR}/kernels.txt "${lines}\n")
install(TARGETS strew_c LIBRARY DESTINATION strew_torch)
install(FILES ${PROJECT_BINARY_DIR}/kernels.txt DESTINATION strew_torch)
