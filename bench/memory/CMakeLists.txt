add_executable(strew-memory main.cpp)
target_link_libraries(strew-memory PRIVATE strew::compiled strew_bench_support)
strew_enable_warnings(strew-memory)
