add_library(strew_test_main STATIC main.cpp)
target_link_libraries(strew_test_main PUBLIC GTest::gtest)
strew_enable_warnings(strew_test_main)

# All that links this uses strew::compiled. The other tests, the examples and the matrix use the headers alone.
add_library(strew_test_support STATIC
  assertions.cpp generators.cpp item_maker.cpp lazy_problem.cpp operation.cpp phrasing.cpp placed_tensor.cpp
  reference.cpp staged_call.cpp table_model.cpp tensor.cpp)
target_include_directories(strew_test_support PUBLIC ${PROJECT_SOURCE_DIR}/tests)
target_link_libraries(strew_test_support PUBLIC strew::compiled GTest::gtest)
# The reference and the generators take most of the tests' running time, in any configuration.
target_compile_options(strew_test_support PRIVATE -O2 -fno-sanitize=all)
strew_enable_warnings(strew_test_support)
strew_compile_together(strew_test_support)

# Adds objects that go into test programs whole, as those that register tests or operations must.
function(strew_add_test_objects target)
  add_library(${target} OBJECT ${ARGN})
  target_link_libraries(${target} PUBLIC strew_test_support)
  strew_enable_warnings(${target})
endfunction()
