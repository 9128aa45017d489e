add_executable(strew-tables EXCLUDE_FROM_ALL main.cpp)
target_link_libraries(strew-tables PRIVATE strew::compiled strew_bench_support benchmark::benchmark)
strew_enable_warnings(strew-tables)
