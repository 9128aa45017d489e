add_executable(strew-small-calls EXCLUDE_FROM_ALL calls.cpp helpers.cpp)
target_link_libraries(strew-small-calls PRIVATE strew::compiled benchmark::benchmark)
strew_enable_warnings(strew-small-calls)

if(OpenMP_CXX_FOUND)
  add_executable(strew-small-calls-openmp EXCLUDE_FROM_ALL helpers.cpp)
  target_link_libraries(strew-small-calls-openmp PRIVATE strew::compiled benchmark::benchmark OpenMP::OpenMP_CXX)
  strew_enable_warnings(strew-small-calls-openmp)
endif()
