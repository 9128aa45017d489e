# strew is timed as most users build it. Coming later on the command line, this overrides Release's -O3.
add_compile_options($<$<AND:$<CONFIG:Release>,$<COMPILE_LANGUAGE:CXX>>:-O2>)

add_subdirectory(support)
add_subdirectory(c_interface EXCLUDE_FROM_ALL)
add_subdirectory(memory)
add_subdirectory(work EXCLUDE_FROM_ALL)

# All of strew-bench but its devices and main(), so that tests can link it.
add_library(strew_bench_tool STATIC
  tool/arguments.cpp tool/cases.cpp tool/check.cpp tool/files.cpp tool/help.cpp tool/input.cpp tool/numbers.cpp
  tool/plain_loop.cpp tool/problem.cpp tool/row.cpp tool/selection.cpp tool/suite.cpp tool/table.cpp tool/workload.cpp)
target_link_libraries(strew_bench_tool PUBLIC strew_bench_support strew::strew benchmark::benchmark)
set_target_properties(strew_bench_tool PROPERTIES UNITY_BUILD ON UNITY_BUILD_BATCH_SIZE 0)

add_executable(strew-bench tool/cpu_device.cpp tool/main.cpp)
target_link_libraries(strew-bench PRIVATE strew_bench_tool)
include(tool/kernels.cmake)
strew_add_bench_kernels(cpu_context cpp HEADER tool/cpu_context.hpp TESTED ${tested_on_cpu})

if(STREW_ENABLE_CUDA)
  add_subdirectory(tool/cuda)
  target_link_libraries(strew-bench PRIVATE strew_bench_cuda strew::cuda)
  strew_add_bench_kernels(cuda_context cu
    HEADER tool/cuda/context.cuh FIRST_HEADER tool/cuda/strew_trial.cuh TESTED ${tested_on_cuda})

  # Only a simulator can run it, so only counters/run builds it.
  add_executable(strew-counters EXCLUDE_FROM_ALL counters/counters.cu)
  target_link_libraries(strew-counters PRIVATE strew_bench_tool strew::cuda ${CMAKE_DL_LIBS})
  strew_enable_warnings(strew-counters)
endif()

foreach(target strew_bench_support strew_bench_tool strew-bench strew_bench_c)
  strew_enable_warnings(${target})
endforeach()

add_custom_target(bench-run COMMAND strew-bench USES_TERMINAL)
