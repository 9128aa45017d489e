add_executable(strew-sweep contest.cpp draw.cpp lazy.cpp loops.cpp main.cpp workload.cpp)
target_link_libraries(strew-sweep PRIVATE strew::compiled benchmark::benchmark CLI11::CLI11)
strew_enable_warnings(strew-sweep)
