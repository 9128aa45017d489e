add_compile_definitions(STREW_TEST_POLICIES="cpu/policies.hpp")

strew_add_test_objects(cpu_backend backend.cpp)
strew_add_test_objects(cpu_operations ${STREW_OPERATION_SOURCES})

strew_add_test(cpu_test PREFIX cpu.
  SOURCES ${STREW_DIRECT_TEST_SOURCES} host_arguments_test.cpp instruction_set_test.cpp positions_test.cpp
          same_bits_test.cpp scratch_test.cpp streaming_test.cpp threads_test.cpp
  LIBRARIES behaviour_cases behaviour_properties cpu_backend cpu_operations)
strew_add_test(cpu_large_test PREFIX cpu. LABEL large LIBRARIES behaviour_large cpu_backend cpu_operations)
strew_add_test(cpu_allocator_test PREFIX cpu. SOURCES allocator_test.cpp)

if(NOT STREW_TEST_TOOLCHAIN)
  return()
endif()

# The properties of the basic operations, with the library configured another way.
function(add_configuration name)
  strew_add_test(cpu_${name}_test PREFIX cpu.${name}.
    SOURCES ../behaviour/operations/basic.cpp ${ARGN}
    LIBRARIES behaviour_properties cpu_backend)
endfunction()

add_configuration(no_dispatch instruction_set_test.cpp)
target_compile_definitions(cpu_no_dispatch_test PRIVATE STREW_NO_DISPATCH)

add_configuration(no_simd instruction_set_test.cpp)
target_compile_definitions(cpu_no_simd_test PRIVATE STREW_NO_SIMD)

if(OpenMP_CXX_FOUND)
  add_configuration(openmp threads_test.cpp)
  target_link_libraries(cpu_openmp_test PRIVATE OpenMP::OpenMP_CXX)
endif()
