add_executable(strew-layers EXCLUDE_FROM_ALL by_hand.cpp main.cpp on_strew.cpp)
target_link_libraries(strew-layers PRIVATE strew::compiled strew_bench_support benchmark::benchmark)
set_source_files_properties(by_hand.cpp PROPERTIES
  COMPILE_OPTIONS "-O3;-march=native;-fopenmp-simd;-fassociative-math;-fno-signed-zeros;-fno-trapping-math")
strew_enable_warnings(strew-layers)
