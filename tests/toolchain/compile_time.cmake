# One call costs under 5 s with g++ -O2. Counts the compiler's CPU time, and takes the best of three, since other work
# on the machine can only add to it.

foreach(attempt RANGE 1 3)
  execute_process(
    COMMAND sh -c "\"$@\" && times" sh ${COMPILE} -O2 -DREDUCER=${REDUCER} -DGROUPS=${GROUPS}
      -c ${CMAKE_CURRENT_LIST_DIR}/one_call.cpp -o one_call_${REDUCER}_${GROUPS}.o
    OUTPUT_VARIABLE times COMMAND_ERROR_IS_FATAL ANY)

  # The second line holds the user and system time of the shell's children.
  set(duration "([0-9]+)m([0-9]+)[.,]([0-9][0-9])[0-9]*s")
  if(NOT times MATCHES "\n${duration} ${duration}")
    message(FATAL_ERROR "cannot read the output of times: ${times}")
  endif()
  math(EXPR milliseconds "(${CMAKE_MATCH_1} + ${CMAKE_MATCH_4}) * 60000 + (${CMAKE_MATCH_2} + ${CMAKE_MATCH_5}) * 1000
                          + (${CMAKE_MATCH_3} + ${CMAKE_MATCH_6}) * 10")
  message("${milliseconds} ms")
  if(milliseconds LESS 5000)
    return()
  endif()
endforeach()
message(FATAL_ERROR "one call took 5 s or more to compile")
