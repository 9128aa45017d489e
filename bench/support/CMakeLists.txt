# What strew-bench and the C interface share: input and the memory floor. It does not depend on strew.
add_library(strew_bench_support STATIC
  array_graph.cpp bandwidth.cpp column_names.cpp edge_layout.cpp edge_list.cpp fields.cpp generate.cpp graph.cpp
  index_list.cpp lines.cpp matrix_market.cpp memory.cpp node_id.cpp npy.cpp read_bags.cpp read_graph.cpp text_file.cpp)
cmake_path(GET CMAKE_CURRENT_SOURCE_DIR PARENT_PATH bench_directory)
target_include_directories(strew_bench_support PUBLIC ${bench_directory})
target_compile_features(strew_bench_support PUBLIC cxx_std_17)
set_target_properties(strew_bench_support PROPERTIES POSITION_INDEPENDENT_CODE ON CXX_VISIBILITY_PRESET hidden
  UNITY_BUILD ON UNITY_BUILD_BATCH_SIZE 0)

find_package(Threads REQUIRED)
target_link_libraries(strew_bench_support PUBLIC Threads::Threads)

find_package(ZLIB)
if(ZLIB_FOUND)
  target_link_libraries(strew_bench_support PUBLIC ZLIB::ZLIB)
  target_compile_definitions(strew_bench_support PUBLIC STREW_BENCH_HAS_ZLIB)
endif()

# Unoptimised loops would measure a low bandwidth, and flatter every share of the floor.
set_source_files_properties(bandwidth.cpp PROPERTIES COMPILE_OPTIONS -O2)
