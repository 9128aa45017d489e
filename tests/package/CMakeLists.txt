find_package(Git QUIET)

foreach(way IN ITEMS find_package add_subdirectory fetch_content copied_headers)
  add_test(NAME package.${way} COMMAND ${CMAKE_COMMAND}
    -D WAY=${way}
    -D SOURCE_DIR=${PROJECT_SOURCE_DIR}
    -D WORK_DIR=${CMAKE_CURRENT_BINARY_DIR}/${way}
    -D CXX=${CMAKE_CXX_COMPILER}
    -D GENERATOR=${CMAKE_GENERATOR}
    -D GIT=${GIT_EXECUTABLE}
    -P ${CMAKE_CURRENT_SOURCE_DIR}/consume.cmake)
  set_tests_properties(package.${way} PROPERTIES LABELS toolchain SKIP_REGULAR_EXPRESSION "Skipped: ")
endforeach()
