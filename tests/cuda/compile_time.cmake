# The umbrella adds at most half to the compile time of a file that calls CUB's radix sort. Counts the compiler's CPU
# time, and keeps the best of up to three tries of each, since other work on the machine can only add to it.

function(measure best with_strew)
  execute_process(
    COMMAND sh -c "\"$@\" && times" sh ${COMPILE} -O2 -arch=sm_90 -DWITH_STREW=${with_strew}
      -c ${CMAKE_CURRENT_LIST_DIR}/cub_sort.cu -o cub_sort.o
    OUTPUT_VARIABLE times COMMAND_ERROR_IS_FATAL ANY)

  # The second line holds the user and system time of the shell's children.
  set(duration "([0-9]+)m([0-9]+)[.,]([0-9][0-9])[0-9]*s")
  if(NOT times MATCHES "\n${duration} ${duration}")
    message(FATAL_ERROR "cannot read the output of times: ${times}")
  endif()
  math(EXPR milliseconds "(${CMAKE_MATCH_1} + ${CMAKE_MATCH_4}) * 60000 + (${CMAKE_MATCH_2} + ${CMAKE_MATCH_5}) * 1000
                          + (${CMAKE_MATCH_3} + ${CMAKE_MATCH_6}) * 10")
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
