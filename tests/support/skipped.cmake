# Prints how many tests were skipped and why, from ctest's JUnit report REPORT. Each GoogleTest case counts as a test.

if(NOT EXISTS ${REPORT})
  return()
endif()
file(READ ${REPORT} report)
string(REGEX REPLACE "&[a-z]+;|[][;\\]" " " report "${report}") # CMake's lists trip over these.
string(REPLACE ": Skipped\n\n" ": Skipped\na case gave no reason\n" report "${report}")
string(REPLACE "<testcase " ";" tests "${report}")

set(reasons "")
foreach(test IN LISTS tests)
  string(REGEX MATCHALL ": Skipped\n[^\n]*" skipped_cases "${test}")
  if(skipped_cases)
    list(TRANSFORM skipped_cases REPLACE ": Skipped\n" "")
    list(APPEND reasons ${skipped_cases})
  elseif(test MATCHES "status=\"(notrun|disabled)\".*<system-out>([^\n<]+)") # Its first line says why.
    list(APPEND reasons "${CMAKE_MATCH_2}")
  elseif(test MATCHES "^name=\"([^\"]+)\".*status=\"(notrun|disabled)\"")
    list(APPEND reasons "${CMAKE_MATCH_1} gave no reason")
  endif()
endforeach()

list(LENGTH reasons total)
message("\nSkipped tests: ${total}")
while(reasons)
  list(GET reasons 0 reason)
  list(REMOVE_ITEM reasons "${reason}")
  list(LENGTH reasons left)
  math(EXPR count "${total} - ${left}")
  set(total ${left})
  message("  ${count}: ${reason}")
endwhile()
