# strew_cpu_times(<first> <second> FIRST <command>... SECOND <command>...)
#
# Runs two commands, which must succeed, and sets the variables to their user and system times in milliseconds. Even
# those vary by half on a shared machine, so the commands run at once and meet the same conditions.
function(strew_cpu_times first second)
  cmake_parse_arguments(PARSE_ARGV 2 arg "" "" "FIRST;SECOND")
  string(MD5 stem "${ARGN}")
  set(timed sh -c "\"$@\" >&2 && times >\"$0\"")
  execute_process(COMMAND ${timed} ${stem}.${first} ${arg_FIRST} COMMAND ${timed} ${stem}.${second} ${arg_SECOND}
    COMMAND_ERROR_IS_FATAL ANY)

  foreach(result IN ITEMS ${first} ${second})
    file(READ ${stem}.${result} times)
    # The second line is about the shell's children.
    set(duration "([0-9]+)m([0-9]+)[.,]([0-9][0-9])[0-9]*s")
    if(NOT times MATCHES "\n${duration} ${duration}")
      message(FATAL_ERROR "cannot read the output of times: ${times}")
    endif()
    math(EXPR milliseconds "(${CMAKE_MATCH_1} + ${CMAKE_MATCH_4}) * 60000 + (${CMAKE_MATCH_2} + ${CMAKE_MATCH_5}) * 1000
                            + (${CMAKE_MATCH_3} + ${CMAKE_MATCH_6}) * 10")
    set(${result} ${milliseconds} PARENT_SCOPE)
  endforeach()
endfunction()
