# Builds and installs the C interface, and then runs a program in C against the installation.
add_test(NAME c.installed COMMAND ${CMAKE_COMMAND}
  -D SOURCE_DIR=${PROJECT_SOURCE_DIR}
  -D WORK_DIR=${CMAKE_CURRENT_BINARY_DIR}/work
  -D CXX=${CMAKE_CXX_COMPILER}
  -D GENERATOR=${CMAKE_GENERATOR}
  -P ${CMAKE_CURRENT_SOURCE_DIR}/installed.cmake)
set_tests_properties(c.installed PROPERTIES LABELS toolchain)
