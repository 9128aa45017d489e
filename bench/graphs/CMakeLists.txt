add_executable(strew-graphs EXCLUDE_FROM_ALL main.cpp)
target_link_libraries(strew-graphs PRIVATE strew::compiled strew_bench_support benchmark::benchmark)
strew_enable_warnings(strew-graphs)
