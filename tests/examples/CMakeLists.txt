# NAME.txt is what examples/NAME.cpp must print, and NAME.cu too.

function(add_example_test name program expected)
  add_test(NAME ${name} COMMAND ${CMAKE_COMMAND}
    -D PROGRAM=$<TARGET_FILE:example_${program}> -D EXPECTED=${expected} -P ${CMAKE_CURRENT_SOURCE_DIR}/prints.cmake)
endfunction()

file(GLOB outputs CONFIGURE_DEPENDS *.txt)
list(FILTER outputs EXCLUDE REGEX CMakeLists)
foreach(output IN LISTS outputs)
  cmake_path(GET output STEM example)
  add_example_test(example.${example} ${example} ${output})
  if(TARGET example_${example}_cuda)
    add_example_test(cuda.example.${example} ${example}_cuda ${output})
    set_tests_properties(cuda.example.${example} PROPERTIES LABELS cuda SKIP_REGULAR_EXPRESSION "no CUDA device")
    add_dependencies(cuda_tests example_${example}_cuda)
  endif()
endforeach()

foreach(example IN ITEMS gatv2_training gcn_training)
  add_test(NAME example.${example}
    COMMAND ${CMAKE_COMMAND} -D PROGRAM=$<TARGET_FILE:example_${example}> -P ${CMAKE_CURRENT_SOURCE_DIR}/learns.cmake)
endforeach()
