# Has a script run the example, and judge what it prints.
function(add_example_test name program script)
  add_test(NAME ${name} COMMAND ${CMAKE_COMMAND}
    -D PROGRAM=$<TARGET_FILE:example_${program}> ${ARGN} -P ${CMAKE_CURRENT_SOURCE_DIR}/${script})
endfunction()

# NAME.txt is what examples/NAME.cpp must print.
file(GLOB outputs CONFIGURE_DEPENDS *.txt)
list(FILTER outputs EXCLUDE REGEX CMakeLists)
foreach(output IN LISTS outputs)
  cmake_path(GET output STEM example)
  add_example_test(example.${example} ${example} prints.cmake -D EXPECTED=${output})
endforeach()

foreach(example IN ITEMS gatv2_training gcn_training)
  add_example_test(example.${example} ${example} learns.cmake)
endforeach()

add_example_test(example.click_model click_model beats_frozen_tables.cmake)
if(TARGET example_click_model_cuda)
  add_example_test(cuda.example.click_model click_model_cuda beats_frozen_tables.cmake)
  set_tests_properties(cuda.example.click_model PROPERTIES LABELS cuda SKIP_REGULAR_EXPRESSION "no CUDA device")
  add_dependencies(cuda_tests example_click_model_cuda)
endif()
