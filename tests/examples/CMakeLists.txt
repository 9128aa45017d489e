# NAME.txt is what examples/NAME.cpp must print.
file(GLOB outputs CONFIGURE_DEPENDS *.txt)
list(FILTER outputs EXCLUDE REGEX CMakeLists)
foreach(output IN LISTS outputs)
  cmake_path(GET output STEM example)
  add_test(NAME example.${example} COMMAND ${CMAKE_COMMAND}
    -D PROGRAM=$<TARGET_FILE:example_${example}> -D EXPECTED=${output} -P ${CMAKE_CURRENT_SOURCE_DIR}/prints.cmake)
endforeach()
