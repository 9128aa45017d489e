# Writes to OUTPUT the ctest tests for the cases of the GoogleTest program PROGRAM, but for those that match EXCLUDED.
#
# A case with a parameter, such as an operation or a policy, is one test for all its values, named SUITE.CASE/*. Most of
# those take less time than starting a process. Each other case is a test, and so is each case with the LABEL `large`.

execute_process(COMMAND ${EMULATOR} ${PROGRAM} --gtest_list_tests --gtest_filter=-${EXCLUDED}
  OUTPUT_VARIABLE listing COMMAND_ERROR_IS_FATAL ANY)
string(REGEX REPLACE " +#[^\n]*" "" listing "${listing}")
if(NOT LABEL STREQUAL "large")
  string(REGEX REPLACE "(\n  [^/\n]+)/[^\n]+" "\\1/*" listing "${listing}")
endif()

string(REGEX MATCHALL "[^\n]+" lines "${listing}")
foreach(line IN LISTS lines)
  if(line MATCHES "^  (.+)")
    list(APPEND cases ${suite}${CMAKE_MATCH_1})
  else()
    set(suite ${line})
  endif()
endforeach()
list(REMOVE_DUPLICATES cases)

set(command ${EMULATOR} ${PROGRAM})
list(JOIN command "]] [[" command)
foreach(case IN LISTS cases)
  string(APPEND script
    "add_test([[${PREFIX}${case}]] [[${command}]] --gtest_brief=1 [[--gtest_filter=${case}-${EXCLUDED}]])\n"
    "set_tests_properties([[${PREFIX}${case}]] PROPERTIES LABELS [[${LABEL}]] SKIP_RETURN_CODE 77)\n")
endforeach()
file(WRITE ${OUTPUT} "${script}")
