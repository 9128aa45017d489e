# PROGRAM is more accurate with its layer than without, by more than chance could explain. The exact figures depend on
# the instruction set.

execute_process(COMMAND ${PROGRAM} OUTPUT_VARIABLE report COMMAND_ERROR_IS_FATAL ANY)
if(NOT report MATCHES "with [a-z]+: ([0-9]+)%.*without: ([0-9]+)%")
  message(FATAL_ERROR "cannot read:\n${report}")
endif()
math(EXPR gain "${CMAKE_MATCH_1} - ${CMAKE_MATCH_2}")
if(CMAKE_MATCH_1 LESS 85 OR gain LESS 25)
  message(FATAL_ERROR "expected 85% or more, and 25 points more than without:\n${report}")
endif()
