# The umbrella adds at most half to the compile time of a file that calls CUB's radix sort. There are three tries, since
# the machine may be busy.

include(${CMAKE_CURRENT_LIST_DIR}/../support/cpu_time.cmake)
set(compile ${COMPILE} -O2 -arch=sm_90 -c ${CMAKE_CURRENT_LIST_DIR}/cub_sort.cu)

foreach(attempt RANGE 1 3)
  strew_cpu_times(alone with_umbrella
    FIRST ${compile} -DWITH_STREW=0 -o cub_sort.o
    SECOND ${compile} -DWITH_STREW=1 -o cub_sort_and_strew.o)
  message("${alone} ms alone, ${with_umbrella} ms with the umbrella")
  math(EXPR limit "${alone} * 3 / 2")
  if(with_umbrella LESS_EQUAL limit)
    return()
  endif()
endforeach()
message(FATAL_ERROR "the umbrella adds more than half")
