# OBJECT has kernels of the function relu_of_sum. None may call it: a call for each lane is a hundred times as slow.

execute_process(COMMAND ${NM} --demangle ${OBJECT} OUTPUT_VARIABLE symbols COMMAND_ERROR_IS_FATAL ANY)
if(NOT symbols MATCHES "relu_of_sum")
  message(FATAL_ERROR "the search did not even find the kernels")
endif()
if(symbols MATCHES "relu_of_sum::operator\\(\\)")
  message(FATAL_ERROR "the user's function was not inlined")
endif()
