add_executable(strew-order-free EXCLUDE_FROM_ALL main.cpp)
target_link_libraries(strew-order-free PRIVATE strew::compiled strew_bench_support benchmark::benchmark)
strew_enable_warnings(strew-order-free)
