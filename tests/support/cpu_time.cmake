# Runs a command, which must succeed, and sets `result` to its user and system time in milliseconds. Unlike wall time,
# that hardly depends on what else the machine does.
function(strew_cpu_time result)
  execute_process(COMMAND sh -c "\"$@\" && times" sh ${ARGN} OUTPUT_VARIABLE times COMMAND_ERROR_IS_FATAL ANY)

  # The second line is about the shell's children.
  set(duration "([0-9]+)m([0-9]+)[.,]([0-9][0-9])[0-9]*s")
  if(NOT times MATCHES "\n${duration} ${duration}")
    message(FATAL_ERROR "cannot read the output of times: ${times}")
  endif()
  math(EXPR milliseconds "(${CMAKE_MATCH_1} + ${CMAKE_MATCH_4}) * 60000 + (${CMAKE_MATCH_2} + ${CMAKE_MATCH_5}) * 1000
                          + (${CMAKE_MATCH_3} + ${CMAKE_MATCH_6}) * 10")
  set(${result} ${milliseconds} PARENT_SCOPE)
endfunction()
