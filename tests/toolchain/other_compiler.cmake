if(NOT COMPILER)
  message("There is no other compiler.")
  return()
endif()
execute_process(COMMAND ${COMPILER} -std=c++17 -O2 -pthread -I${INCLUDE_DIR} ${WARNINGS} -Werror
  ${CMAKE_CURRENT_LIST_DIR}/vector_kernels.cpp -o vector_kernels COMMAND_ERROR_IS_FATAL ANY)
execute_process(COMMAND ./vector_kernels COMMAND_ERROR_IS_FATAL ANY)
