# SOURCE fails, and its first error matches the pattern on its first line.

file(STRINGS ${SOURCE} first_line LIMIT_COUNT 1)
if(NOT first_line MATCHES "^// Stops at: (.+)$")
  message(FATAL_ERROR "${SOURCE} must begin with '// Stops at: PATTERN'")
endif()
set(pattern "${CMAKE_MATCH_1}")

cmake_path(GET SOURCE STEM name)
execute_process(COMMAND ${COMPILE} -DSTREW_SEPARATE_COMPILATION -DSTREW_CUDA_SEPARATE_COMPILATION --extended-lambda -ptx
  ${SOURCE} -o ${name}.ptx RESULT_VARIABLE failed ERROR_VARIABLE log)
string(REGEX MATCH "\\): error[^\n]*" first_error "${log}")
if(NOT failed OR NOT first_error MATCHES "${pattern}")
  message(FATAL_ERROR "expected an error about '${pattern}', but got:\n${log}")
endif()
