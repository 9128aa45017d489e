# Without exceptions, PROGRAM completes its good call, prints the error of its bad one, and aborts.

execute_process(COMMAND ${PROGRAM} RESULT_VARIABLE result ERROR_VARIABLE log)
if(NOT result MATCHES "aborted" OR NOT log MATCHES "^sums 3 4\nstrew: .*offsets.*77")
  message(FATAL_ERROR "ended with '${result}' after printing:\n${log}")
endif()
