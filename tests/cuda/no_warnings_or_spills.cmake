# Compiles every kernel to machine code for ARCHITECTURE. There must be no warning, no spill and no local memory.
# With DEVICE_ONLY, it leaves out the host's code, which is the same for each architecture.

set(phase -c)
if(DEVICE_ONLY)
  set(phase -cubin)
endif()
execute_process(
  COMMAND ${COMPILE} -O2 -arch=sm_${ARCHITECTURE} -DALL_REDUCERS=${ALL_REDUCERS} -Werror=all-warnings -Xptxas=-v
    -Xcompiler=-Wall,-Wextra,-Wconversion,-Wshadow,-Werror
    ${phase} ${CMAKE_CURRENT_LIST_DIR}/every_kernel.cu -o every_kernel_${ARCHITECTURE}.o
  RESULT_VARIABLE failed ERROR_VARIABLE log)
if(failed)
  message(FATAL_ERROR "${log}")
endif()

string(REGEX MATCHALL "properties for [^\n]*strew[^\n]*\n[^\n]*" kernels "${log}")
list(LENGTH kernels count)
string(REGEX MATCHALL "properties for [^\n]*strew[^\n]*\n[^\n]*\n[^\n]*Used [0-9]+" registers "${log}")
list(TRANSFORM registers REPLACE ".*Used " "")
list(SORT registers COMPARE NATURAL)
list(POP_BACK registers most_registers)
list(FILTER kernels EXCLUDE REGEX " 0 bytes stack frame, 0 bytes spill stores, 0 bytes spill loads")
if(count EQUAL 0 OR kernels)
  list(JOIN kernels "\n" kernels)
  message(FATAL_ERROR "of ${count} kernels, these use local memory:\n${kernels}")
endif()
message("${count} kernels, none with local memory, and at most ${most_registers} registers")
