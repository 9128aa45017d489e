# Kernels are most of the build. By default each is compiled for SSE2 and for AVX2, of which a machine runs one.

include(CheckCXXSourceRuns)

if(NOT CMAKE_CROSSCOMPILING AND NOT MSVC)
  check_cxx_source_runs([[int main() { return !(__builtin_cpu_supports("avx2") && __builtin_cpu_supports("fma")); }]]
    STREW_MACHINE_HAS_AVX2)
endif()

# For targets that try many types and reducers: compiles only the kernels that this machine runs, with the least
# optimisation that removes the wrappers around vectors. The basic operations cover the dispatch and the optimiser.
function(strew_compile_kernels_quickly)
  set(options -Og $<$<CXX_COMPILER_ID:GNU>:-Wno-maybe-uninitialized>) # At this level that warning is a guess.
  if(STREW_MACHINE_HAS_AVX2)
    list(APPEND options -mavx2 -mfma -mf16c)
  endif()
  foreach(target IN LISTS ARGN)
    target_compile_options(${target} PRIVATE "$<$<COMPILE_LANGUAGE:CXX>:${options}>")
  endforeach()
endfunction()
