# One source, compiled with different flags into one program. Without optimisation nothing is inlined, so the linker
# merges every function that two of the objects define under one name.

include(CheckCXXCompilerFlag)
check_cxx_compiler_flag(-march=native STREW_HAS_MARCH_NATIVE)

strew_add_test(mixed_flags_test SOURCES mixed_flags_test.cpp LABEL toolchain)

function(add_object source name)
  set(target mixed_${source}_${name})
  add_library(${target} OBJECT ${source}.cpp)
  target_compile_definitions(${target} PRIVATE FLAVOUR=${name})
  target_compile_options(${target} PRIVATE -O0 ${ARGN})
  target_link_libraries(${target} PUBLIC strew::strew)
  strew_enable_warnings(${target})
  target_link_libraries(mixed_flags_test PRIVATE ${target})
endfunction()

# The linker keeps the first copy of a function. Only optimised code divides approximately.
add_object(shared_code lax -O2 -fno-inline -ffast-math -fno-exceptions)
add_object(shared_code plain)

add_object(flavour fast_math -ffast-math)
add_object(flavour native $<$<BOOL:${STREW_HAS_MARCH_NATIVE}>:-march=native>)
add_object(flavour openmp)
add_object(flavour scalar -DSTREW_NO_SIMD)
add_object(flavour plain)

add_script_test(no_global_state no_global_state.cmake -DNM=${CMAKE_NM} -DOBJECT=$<TARGET_OBJECTS:mixed_flavour_plain>)

if(OpenMP_CXX_FOUND)
  target_link_libraries(mixed_flavour_openmp PUBLIC OpenMP::OpenMP_CXX)
endif()
