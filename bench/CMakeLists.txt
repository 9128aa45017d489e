# strew is timed as most users build it. Coming later on the command line, this overrides Release's -O3.
add_compile_options($<$<AND:$<CONFIG:Release>,$<COMPILE_LANGUAGE:CXX>>:-O2>)

add_subdirectory(support)

# No test runs these, so only the fullest build shows that they compile. Others build them on request.
if(NOT STREW_TEST_TOOLCHAIN)
  set(on_request EXCLUDE_FROM_ALL)
endif()
foreach(folder IN ITEMS attention c_interface graphs layers memory order_free small_calls sweep tables work)
  add_subdirectory(${folder} ${on_request})
endforeach()

# All of strew-bench but its devices and main(), so that tests can link it.
add_library(strew_bench_tool STATIC
  tool/arguments.cpp tool/cases.cpp tool/check.cpp tool/files.cpp tool/help.cpp tool/input.cpp tool/numbers.cpp
  tool/plain_loop.cpp tool/problem.cpp tool/row.cpp tool/selection.cpp tool/suite.cpp tool/table.cpp tool/workload.cpp)
target_link_libraries(strew_bench_tool PUBLIC strew_bench_support strew::compiled benchmark::benchmark
  PRIVATE CLI11::CLI11)
set_target_properties(strew_bench_tool PROPERTIES UNITY_BUILD ON UNITY_BUILD_BATCH_SIZE 0)
# Optimising CLI11 is slow, and gains nothing. A file with its own options stays out of the unity build.
set_source_files_properties(tool/arguments.cpp PROPERTIES COMPILE_OPTIONS -O0)

add_executable(strew-bench tool/cpu_device.cpp tool/main.cpp)
target_link_libraries(strew-bench PRIVATE strew_bench_tool)
include(tool/kernels.cmake)
strew_add_bench_kernels(strew_bench_cpu_kernels cpu_context cpp HEADER tool/cpu_context.hpp PATTERNS ${patterns_on_cpu})
if(STREW_SANITIZE) # The tests sanitize the library's kernels already.
  target_compile_options(strew_bench_cpu_kernels PRIVATE -O0 -fno-sanitize=all -DSTREW_NO_SIMD)
  target_compile_options(strew-bench PRIVATE -O0 -DSTREW_NO_SIMD)
endif()

# These are apart, so that going from the preset `test` to `full` compiles no kernel again.
if(other_verbs AND tested IN_LIST STREW_BENCH_KERNELS)
  strew_add_bench_kernels(strew_bench_other_kernels cpu_context cpp HEADER tool/cpu_context.hpp PATTERNS ${other_verbs})
endif()

if(STREW_ENABLE_CUDA AND patterns_on_cuda)
  add_subdirectory(tool/cuda)
  target_link_libraries(strew-bench PRIVATE strew_bench_cuda)
  strew_add_bench_kernels(strew_bench_cuda_kernels cuda_context cu
    HEADER tool/cuda/context.cuh FIRST_HEADER tool/cuda/strew_trial.cuh PATTERNS ${patterns_on_cuda})
  target_link_libraries(strew_bench_cuda_kernels PRIVATE strew::cuda_compiled)
endif()

if(STREW_ENABLE_CUDA)
  # Only a simulator can run it, so only counters/run builds it.
  add_executable(strew-counters EXCLUDE_FROM_ALL counters/counters.cu)
  target_link_libraries(strew-counters PRIVATE strew_bench_tool strew::cuda_compiled ${CMAKE_DL_LIBS})
  strew_enable_warnings(strew-counters)
endif()

foreach(target strew_bench_support strew_bench_tool strew-bench strew_bench_c)
  strew_enable_warnings(${target})
endforeach()

add_custom_target(bench-run COMMAND strew-bench USES_TERMINAL)
if(NOT all IN_LIST STREW_BENCH_KERNELS)
  add_custom_command(TARGET bench-run POST_BUILD VERBATIM
    COMMAND ${CMAKE_COMMAND} -E echo "This build leaves out some kernels. To build them all, run:"
    COMMAND ${CMAKE_COMMAND} -E echo "  cmake ${PROJECT_BINARY_DIR} -DSTREW_BENCH_KERNELS=all"
    COMMAND ${CMAKE_COMMAND} -E echo "  cmake --build ${PROJECT_BINARY_DIR} --target strew-bench --parallel 4")
endif()
