find_package(Git QUIET)

foreach(way IN ITEMS find_package add_subdirectory fetch_content copied_headers)
  add_test(NAME package.${way} COMMAND ${CMAKE_COMMAND}
    -D WAY=${way}
    -D SOURCE_DIR=${PROJECT_SOURCE_DIR}
    -D WORK_DIR=${CMAKE_CURRENT_BINARY_DIR}/${way}
    -D CXX=${CMAKE_CXX_COMPILER}
    -D GENERATOR=${CMAKE_GENERATOR}
    -D NM=${CMAKE_NM}
    -D GIT=${GIT_EXECUTABLE}
    -P ${CMAKE_CURRENT_SOURCE_DIR}/consume.cmake)
  set_tests_properties(package.${way} PROPERTIES LABELS toolchain SKIP_REGULAR_EXPRESSION "Skipped: ")
endforeach()

# Copied headers have no target to raise the standard, so the first error must say what is wrong.
add_test(NAME package.needs_cxx17 COMMAND ${CMAKE_CXX_COMPILER} -std=c++14 -fsyntax-only -Wfatal-errors
  -I${PROJECT_SOURCE_DIR}/include ${CMAKE_CURRENT_SOURCE_DIR}/consumer/main.cpp)
set_tests_properties(package.needs_cxx17 PROPERTIES LABELS toolchain PASS_REGULAR_EXPRESSION "strew needs C\\+\\+17")
