# The part of the suite whose results are rounded: statistics, softmax and gradients. As with the operations, each back
# end compiles routines/, and the tests that run them are compiled once.

strew_add_test_objects(numerics_support
  support/example.cpp support/exercise.cpp support/formula.cpp support/random_exercise.cpp support/trial.cpp)
target_compile_options(numerics_support PRIVATE -O2 -fno-sanitize=all)
target_compile_definitions(numerics_support PRIVATE STREW_TEST_SOME_OPERATIONS=$<BOOL:${STREW_SANITIZE}>)

strew_add_test_objects(numerics_cases errors_test.cpp gradients_test.cpp properties_test.cpp softmax_test.cpp statistics_test.cpp)
target_compile_options(numerics_cases PRIVATE -fno-sanitize=all) # The library is not in them.

file(GLOB routines CONFIGURE_DEPENDS routines/*.cpp)
if(STREW_SANITIZE) # The others reach no pass that these do not.
  list(FILTER routines INCLUDE REGEX "/(fused|lookup_gradients|softmax_gradients)\\.cpp$")
endif()

strew_add_test_objects(cpu_routines ${routines})
strew_compile_kernels_quickly(cpu_routines)
strew_add_test_objects(cpu_numerics_cases cpu_long_sums_test.cpp cpu_scratch_test.cpp exponential_test.cpp)
target_compile_definitions(cpu_numerics_cases PRIVATE STREW_TEST_SOME_OPERATIONS=$<BOOL:${STREW_SANITIZE}>)
set_source_files_properties(exponential_test.cpp PROPERTIES COMPILE_OPTIONS -O2) # Or nothing would be fused.
foreach(target IN ITEMS cpu_routines cpu_numerics_cases)
  target_compile_definitions(${target} PRIVATE STREW_TEST_POLICIES="cpu/policies.hpp")
endforeach()

# The most optimised objects come first, since the linker keeps the first copy of an inline function.
strew_add_test(cpu_numerics_test PREFIX cpu. LIBRARIES numerics_support cpu_routines cpu_numerics_cases numerics_cases cpu_backend)
strew_compile_together(cpu_numerics_cases cpu_routines numerics_cases numerics_support)
set_target_properties(cpu_routines PROPERTIES UNITY_BUILD_BATCH_SIZE 3) # Or other cores would wait for it.

if(STREW_ENABLE_CUDA)
  set(CMAKE_CUDA_FLAGS_RELEASE -O0)
  join_as_cuda(routines.cu ${routines} ${CMAKE_CURRENT_SOURCE_DIR}/exponential_test.cpp cuda/steps_test.cu)
  strew_add_test(cuda_numerics_test PREFIX cuda. LABEL cuda SOURCES ${CMAKE_CURRENT_BINARY_DIR}/routines.cu
    LIBRARIES numerics_cases numerics_support cuda_backend)
  target_compile_definitions(cuda_numerics_test PRIVATE STREW_TEST_POLICIES="cuda/policies.cuh")
  add_dependencies(cuda_tests cuda_numerics_test)
endif()
