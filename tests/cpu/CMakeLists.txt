add_compile_definitions(STREW_TEST_POLICIES="cpu/policies.hpp")

strew_add_test_objects(cpu_paths
  cpu_quota_test.cpp helper_ledger_test.cpp long_sums_test.cpp positions_test.cpp same_bits_test.cpp
  scratch_test.cpp streaming_test.cpp table_sizes_test.cpp variants_test.cpp)
target_compile_options(cpu_paths PRIVATE -fno-sanitize=all) # The library is not in them.

# The rest holds kernels. Only the basic operations get the -O2 of users, which takes half as long again to compile.
add_compile_options("$<$<NOT:$<CONFIG:Debug>>:-O1;-fstrict-aliasing>")

set(basic_operations ${STREW_OPERATION_SOURCES})
list(FILTER basic_operations INCLUDE REGEX "/basic[^/]*$")
set(other_operations ${STREW_OPERATION_SOURCES})
list(REMOVE_ITEM other_operations ${basic_operations})

strew_add_test_objects(cpu_backend backend.cpp)
strew_add_test_objects(cpu_operations ${other_operations})
strew_add_test_objects(cpu_basic_operations ${basic_operations} instruction_set_test.cpp)
strew_add_test_objects(cpu_interface
  ${STREW_DIRECT_TEST_SOURCES} host_arguments_test.cpp lazy_types_test.cpp threads_test.cpp
  columns_test.cpp element_weights_test.cpp graph_attention_test.cpp many_weights_test.cpp order_test.cpp
  partial_test.cpp ranks_test.cpp scan_test.cpp sheets_test.cpp short_rows_test.cpp spellings_test.cpp updates_test.cpp
  wide_rows_test.cpp)

strew_compile_kernels_quickly(cpu_interface cpu_operations)
if(STREW_SANITIZE)
  strew_compile_kernels_quickly(cpu_basic_operations)
  target_compile_definitions(cpu_paths PRIVATE STREW_TEST_ONLY_AVX2_KERNELS)
else()
  target_compile_options(cpu_basic_operations PRIVATE $<$<NOT:$<CONFIG:Debug>>:-O2>)
endif()

strew_add_test_objects(cpu_branches branches_test.cpp)
strew_compile_kernels_quickly(cpu_branches)
target_compile_options(cpu_branches PRIVATE -ffp-contract=off -fwrapv)
if(NOT STREW_SANITIZE) # The sanitizers' checks keep loops from vectorising at any level.
  set_source_files_properties(branches_test.cpp PROPERTIES COMPILE_OPTIONS -O2)
  add_test(NAME cpu.inlines_a_users_function COMMAND ${CMAKE_COMMAND} -DNM=${CMAKE_NM}
    -DOBJECT=$<TARGET_OBJECTS:cpu_branches> -P ${CMAKE_CURRENT_SOURCE_DIR}/inlines_a_users_function.cmake)
endif()

strew_compile_together(cpu_paths cpu_operations cpu_basic_operations cpu_interface)
set_target_properties(cpu_operations PROPERTIES UNITY_BUILD_BATCH_SIZE 4) # Or other cores would wait for it.

# Of the inline functions that objects share, the linker keeps the first copy.
set(operations cpu_basic_operations cpu_operations cpu_backend)
strew_add_test(cpu_test PREFIX cpu. LIBRARIES ${operations} cpu_interface cpu_branches cpu_paths behaviour_cases
  behaviour_properties)
strew_add_test(cpu_allocator_test PREFIX cpu. SOURCES allocator_test.cpp LIBRARIES strew::compiled)
target_compile_options(cpu_allocator_test PRIVATE -O0 -DSTREW_NO_SIMD)

# The properties of the basic operations, with the library configured another way.
function(add_configuration name macro)
  strew_add_test(cpu_${name}_test PREFIX cpu.${name}. SOURCES ${basic_operations} instruction_set_test.cpp ${ARGN}
    LIBRARIES behaviour_properties cpu_backend)
  target_compile_definitions(cpu_${name}_test PRIVATE ${macro})
  target_compile_definitions(cpu_${name}_test PRIVATE STREW_TEST_USERS_TASKS) # As users cut their calls
  strew_compile_library_again(cpu_${name}_test)
  strew_compile_together(cpu_${name}_test)
endfunction()

# Without vector kernels, every check of the sanitizers is affordable.
if(STREW_TEST_TOOLCHAIN OR STREW_SANITIZE)
  add_configuration(no_simd STREW_NO_SIMD streaming_test.cpp)
  target_compile_options(cpu_no_simd_test PRIVATE ${STREW_ALL_SANITIZER_CHECKS})
endif()

if(NOT STREW_TEST_TOOLCHAIN)
  return()
endif()

strew_add_test(cpu_large_test PREFIX cpu. LABEL large SOURCES large_sums_test.cpp
  LIBRARIES ${operations} behaviour_large)

# Kernels do not depend on where their threads come from, so one configuration also stands for OpenMP.
if(OpenMP_CXX_FOUND)
  add_configuration(no_dispatch_openmp STREW_NO_DISPATCH streaming_test.cpp threads_test.cpp)
  target_link_libraries(cpu_no_dispatch_openmp_test PRIVATE OpenMP::OpenMP_CXX)
else()
  add_configuration(no_dispatch STREW_NO_DISPATCH streaming_test.cpp)
endif()
