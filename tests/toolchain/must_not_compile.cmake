# SOURCE fails with one error: a static_assert whose message matches the pattern on its first line.

file(STRINGS ${SOURCE} first_line LIMIT_COUNT 1)
if(NOT first_line MATCHES "^// Stops at: (.+)$")
  message(FATAL_ERROR "${SOURCE} must begin with '// Stops at: PATTERN'")
endif()
set(pattern "${CMAKE_MATCH_1}")

set(ENV{LC_ALL} C)
execute_process(COMMAND ${COMPILE} ${FLAGS} -fsyntax-only ${SOURCE} ERROR_VARIABLE log)
string(REGEX REPLACE "[][;]" " " plain_log "${log}") # CMake's lists trip over these.
string(REGEX MATCHALL "error: [^\n]*" errors "${plain_log}")
list(LENGTH errors count)
if(NOT count EQUAL 1 OR NOT errors MATCHES "static.assert.*${pattern}")
  message(FATAL_ERROR "expected one static_assert about '${pattern}', but got ${count} errors:\n${log}")
endif()
