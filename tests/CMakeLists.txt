include(GoogleTest)

option(STREW_TEST_TOOLCHAIN "Also test packaging, and the library under other compiler flags" ON)

# Adds a GoogleTest program, with one ctest test for each of its cases.
function(strew_add_test target)
  cmake_parse_arguments(PARSE_ARGV 1 arg "" "PREFIX;LABEL" "SOURCES;LIBRARIES")
  add_executable(${target} ${arg_SOURCES})
  target_link_libraries(${target} PRIVATE strew::strew GTest::gtest_main ${arg_LIBRARIES})
  target_include_directories(${target} PRIVATE ${PROJECT_SOURCE_DIR}/tests)
  strew_enable_warnings(${target})
  if(arg_LABEL)
    set(properties PROPERTIES LABELS ${arg_LABEL})
  endif()
  gtest_discover_tests(${target} TEST_PREFIX "${arg_PREFIX}" NO_PRETTY_VALUES DISCOVERY_TIMEOUT 60 ${properties})
endfunction()

# Much of a file's compile time goes into GoogleTest and the library's untyped passes, which files can share.
function(strew_compile_together)
  set_target_properties(${ARGN} PROPERTIES UNITY_BUILD ON UNITY_BUILD_BATCH_SIZE 0)
endfunction()

# Optimising GoogleTest's macros costs time and tests nothing. What holds kernels or runs long asks for more.
add_compile_options($<$<COMPILE_LANGUAGE:CXX>:-O0>)

# Or what the tests cover would depend on the machine.
add_compile_definitions(STREW_DETAIL_ALWAYS_STREAMS)
# Or small inputs would be cut in few places.
add_compile_definitions(STREW_DETAIL_SMALL_TASKS)

find_package(OpenMP QUIET COMPONENTS CXX)

add_subdirectory(support)
add_subdirectory(behaviour)
add_subdirectory(cpu)
add_subdirectory(mpi)

strew_add_test(vocabulary_test SOURCES core/half_test.cpp core/sources_test.cpp core/temporaries_test.cpp
  core/view_test.cpp quantize_test.cpp reducers/visit_test.cpp LIBRARIES strew_test_support)
target_compile_definitions(vocabulary_test PRIVATE STREW_NO_SIMD)
strew_compile_together(vocabulary_test)

find_package(Eigen3 3.4 QUIET NO_MODULE)
if(Eigen3_FOUND)
  strew_add_test(eigen_test SOURCES core/eigen_test.cpp LABEL eigen LIBRARIES strew_test_support Eigen3::Eigen)
  target_compile_definitions(eigen_test PRIVATE STREW_NO_SIMD)
endif()

if(STREW_TEST_TOOLCHAIN)
  add_subdirectory(c)
  add_subdirectory(package)
  add_subdirectory(toolchain)
endif()
if(STREW_BUILD_BENCH)
  add_subdirectory(bench)
endif()
if(STREW_ENABLE_CUDA)
  add_subdirectory(cuda)
endif()
add_subdirectory(behaviour/numerics)
add_subdirectory(stress)
if(STREW_BUILD_EXAMPLES)
  add_subdirectory(docs)
  add_subdirectory(examples)
endif()
