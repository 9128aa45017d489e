# The C interface, with what only compare.py needs. That builds this directory as a project of its own.
cmake_minimum_required(VERSION 3.25)
project(strew_c LANGUAGES CXX)

# A name is a header of capi/verbs/, then the template arguments of its function.
set(STREW_C_KERNELS
    reduce-stored-float32-int64-argmax reduce-gathered-quantized8-int32-mean
    reduce-weighted_gathered-float16-int64-sum reduce-relu_message-float32-int64-sum
    weighted_scatter-float32-int64-sum dot-expanded-gathered-float32-int64 make_plan-int64 quantize-float32-quantized4
    CACHE STRING "The kernels of the C interface")

if(PROJECT_IS_TOP_LEVEL)
  # As users get strew. OpenMP lets it share torch's threads instead of competing with them.
  set(CMAKE_CXX_STANDARD 17)
  add_compile_options(-O2)
  option(STREW_C_OPENMP "Use OpenMP rather than strew's own threads" ON)
  if(STREW_C_OPENMP)
    find_package(OpenMP REQUIRED)
    link_libraries(OpenMP::OpenMP_CXX)
  endif()
  add_subdirectory(../support support)
endif()

get_filename_component(repository ../.. ABSOLUTE)
add_library(strew_c SHARED ${repository}/capi/strew_c.cpp strew_bench.cpp)
foreach(kernel IN LISTS STREW_C_KERNELS)
  string(REPLACE "-" ";" arguments ${kernel})
  list(POP_FRONT arguments verb)
  list(TRANSFORM arguments PREPEND strew_)
  list(JOIN arguments ", " arguments)
  configure_file(kernel.cpp.in kernels/${kernel}.cpp @ONLY)
  target_sources(strew_c PRIVATE ${CMAKE_CURRENT_BINARY_DIR}/kernels/${kernel}.cpp)
endforeach()

target_include_directories(strew_c PRIVATE ${repository} ${repository}/include)
target_link_libraries(strew_c PRIVATE strew_bench_support)
target_compile_definitions(strew_c PRIVATE STREW_C_COMPILER="${CMAKE_CXX_COMPILER_ID} ${CMAKE_CXX_COMPILER_VERSION}")
# Hidden, so that calls within the library are as direct as in a program.
set_target_properties(strew_c PROPERTIES CXX_VISIBILITY_PRESET hidden VISIBILITY_INLINES_HIDDEN ON)
