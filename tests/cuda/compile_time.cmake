# The umbrella adds at most half to the compile time of a file that calls CUB's radix sort. Counts the compiler's CPU
# time, and keeps the best of up to three tries of each, since other work on the machine can only add to it.

include(${CMAKE_CURRENT_LIST_DIR}/../support/cpu_time.cmake)

function(measure best with_strew)
  strew_cpu_time(milliseconds ${COMPILE} -O2 -arch=sm_90 -DWITH_STREW=${with_strew}
    -c ${CMAKE_CURRENT_FUNCTION_LIST_DIR}/cub_sort.cu -o cub_sort.o)
  if(NOT DEFINED ${best} OR milliseconds LESS ${best})
    set(${best} ${milliseconds} PARENT_SCOPE)
  endif()
endfunction()

foreach(attempt RANGE 1 3)
  measure(alone 0)
  measure(with_umbrella 1)
  message("${alone} ms alone, ${with_umbrella} ms with the umbrella")
  math(EXPR limit "${alone} * 3 / 2")
  if(with_umbrella LESS_EQUAL limit)
    return()
  endif()
endforeach()
message(FATAL_ERROR "the umbrella adds more than half")
