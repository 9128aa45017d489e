add_executable(strew-memory attention.cpp main.cpp measure.cpp weighted_scatter.cpp)
target_link_libraries(strew-memory PRIVATE strew::compiled strew_bench_support)
set_target_properties(strew-memory PROPERTIES UNITY_BUILD ON)
strew_compile_kernels_quickly(strew-memory) # Nothing is timed.
strew_enable_warnings(strew-memory)
