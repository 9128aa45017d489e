# One suite of behaviour for every back end; support/backend.hpp says what a back end supplies.
#
# Most tests reach the library through operations, know no policy's type, and are compiled here, once. Each back end
# compiles STREW_OPERATION_SOURCES and STREW_DIRECT_TEST_SOURCES with its own compiler and STREW_TEST_POLICIES.

strew_add_test_objects(behaviour_properties lazy_properties_test.cpp properties_test.cpp reproducibility_test.cpp)
strew_add_test_objects(behaviour_cases
  edge_cases_test.cpp errors_test.cpp lazy_edge_cases_test.cpp lazy_errors_test.cpp overlap_test.cpp)
strew_add_test_objects(behaviour_large large_test.cpp)
foreach(target IN ITEMS behaviour_properties behaviour_cases)
  target_compile_options(${target} PRIVATE -fno-sanitize=all) # The library is not in them.
endforeach()

file(GLOB operations CONFIGURE_DEPENDS operations/*.cpp)
file(GLOB direct_tests CONFIGURE_DEPENDS direct/*.cpp)
set(STREW_OPERATION_SOURCES ${operations} PARENT_SCOPE)
set(STREW_DIRECT_TEST_SOURCES ${direct_tests} PARENT_SCOPE)
