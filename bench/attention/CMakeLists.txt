add_executable(strew-attention EXCLUDE_FROM_ALL main.cpp)
target_link_libraries(strew-attention PRIVATE strew::compiled strew_bench_support benchmark::benchmark)
strew_enable_warnings(strew-attention)
