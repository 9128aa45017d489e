# One source, compiled with different flags into one program. Without optimisation nothing is inlined, so the linker
# merges every function that two of the objects define under one name.

include(CheckCXXCompilerFlag)
check_cxx_compiler_flag(-march=native STREW_HAS_MARCH_NATIVE)

strew_add_test(mixed_flags_test SOURCES mixed_flags_test.cpp LABEL toolchain)

function(add_flavour name)
  add_library(mixed_flags_${name} OBJECT flavour.cpp)
  target_compile_definitions(mixed_flags_${name} PRIVATE FLAVOUR=${name})
  target_compile_options(mixed_flags_${name} PRIVATE -O0 ${ARGN})
  target_link_libraries(mixed_flags_${name} PUBLIC strew::strew)
  strew_enable_warnings(mixed_flags_${name})
  target_link_libraries(mixed_flags_test PRIVATE mixed_flags_${name})
endfunction()

add_flavour(fast_math -ffast-math) # The linker keeps the first copy of a function.
add_flavour(native $<$<BOOL:${STREW_HAS_MARCH_NATIVE}>:-march=native>)
add_flavour(openmp)
add_flavour(scalar -DSTREW_NO_SIMD)
add_flavour(plain)

add_script_test(no_global_state no_global_state.cmake -DNM=${CMAKE_NM} -DOBJECT=$<TARGET_OBJECTS:mixed_flags_plain>)

if(OpenMP_CXX_FOUND)
  target_link_libraries(mixed_flags_openmp PUBLIC OpenMP::OpenMP_CXX)
endif()
