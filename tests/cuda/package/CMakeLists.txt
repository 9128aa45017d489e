# A user's project that takes strew before it enables CUDA.
cmake_minimum_required(VERSION 3.25)
project(consumer LANGUAGES CXX)

if(STREW_SOURCE)
  add_subdirectory(${STREW_SOURCE} strew)
else()
  find_package(strew REQUIRED)
endif()

set(CMAKE_CUDA_ARCHITECTURES 90-virtual)
enable_language(CUDA)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)

add_executable(compiled main.cu)
target_link_libraries(compiled PRIVATE strew::cuda_compiled)

add_executable(compiled_for_cpu EXCLUDE_FROM_ALL main.cu)
target_link_libraries(compiled_for_cpu PRIVATE strew::cuda strew::compiled)

add_executable(other_architecture EXCLUDE_FROM_ALL main.cu)
target_link_libraries(other_architecture PRIVATE strew::cuda_compiled)
set_target_properties(other_architecture PROPERTIES CUDA_ARCHITECTURES 75-virtual)
