# One suite of behaviour for every back end; support/backend.hpp says what a back end supplies.
#
# Most tests reach the library through operations, know no policy's type, and are compiled here, once. Each back end
# compiles STREW_OPERATION_SOURCES and STREW_DIRECT_TEST_SOURCES with its own compiler and STREW_TEST_POLICIES.

strew_add_test_objects(behaviour_properties lazy_properties_test.cpp properties_test.cpp reproducibility_test.cpp)
strew_add_test_objects(behaviour_cases
  edge_cases_test.cpp errors_test.cpp lazy_edge_cases_test.cpp lazy_errors_test.cpp overlap_test.cpp)
strew_add_test_objects(behaviour_large large_test.cpp)
set_target_properties(behaviour_large PROPERTIES EXCLUDE_FROM_ALL ON)
foreach(target IN ITEMS behaviour_properties behaviour_cases)
  target_compile_options(${target} PRIVATE -fno-sanitize=all) # The library is not in them.
endforeach()
strew_compile_together(behaviour_properties behaviour_cases)
target_compile_definitions(behaviour_cases PRIVATE STREW_TEST_SOME_OPERATIONS=$<BOOL:${STREW_SANITIZE}>)

file(GLOB operations CONFIGURE_DEPENDS operations/*.cpp)
if(STREW_SANITIZE)
  # Kernels compile slowly under the sanitizers, and the other files have some of every family.
  list(FILTER operations EXCLUDE REGEX "/(counts_and_gathers|selections|user_reducers)\\.cpp$")
endif()
file(GLOB direct_tests CONFIGURE_DEPENDS direct/*.cpp)
set(STREW_OPERATION_SOURCES ${operations} PARENT_SCOPE)
set(STREW_DIRECT_TEST_SOURCES ${direct_tests} PARENT_SCOPE)
