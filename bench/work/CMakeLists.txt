add_executable(strew-work main.cpp)
target_link_libraries(strew-work PRIVATE strew_bench_tool)
strew_enable_warnings(strew-work)
