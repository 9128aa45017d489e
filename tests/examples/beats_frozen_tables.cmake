# PROGRAM's held-out loss is lower with trained tables than with frozen ones, by more than chance could explain. The
# exact figures depend on the back end.

execute_process(COMMAND ${PROGRAM} OUTPUT_VARIABLE report COMMAND_ERROR_IS_FATAL ANY)
if(NOT report MATCHES "trained tables: 0\\.([0-9][0-9][0-9])\n.*frozen tables: 0\\.([0-9][0-9][0-9])\n")
  message(FATAL_ERROR "cannot read two losses under 1:\n${report}")
endif()
math(EXPR gain "${CMAKE_MATCH_2} - ${CMAKE_MATCH_1}")
if(gain LESS 150)
  message(FATAL_ERROR "expected a loss at least 0.15 under that with frozen tables:\n${report}")
endif()
