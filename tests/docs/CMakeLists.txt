# Tests labelled `docs` keep the manual true. pages.py says how it is read.

find_package(Python3 3.10 QUIET COMPONENTS Interpreter)
if(NOT Python3_FOUND)
  add_test(NAME docs COMMAND ${CMAKE_COMMAND} -E echo "no Python")
  set_tests_properties(docs PROPERTIES LABELS docs SKIP_REGULAR_EXPRESSION "no Python")
  return()
endif()
set(python ${Python3_EXECUTABLE} -B)

foreach(check IN ITEMS layers pages reference)
  add_test(NAME docs.${check} COMMAND ${python} ${CMAKE_CURRENT_SOURCE_DIR}/check_${check}.py)
  set_tests_properties(docs.${check} PROPERTIES LABELS docs)
endforeach()

file(GLOB pages CONFIGURE_DEPENDS ${PROJECT_SOURCE_DIR}/README.md ${PROJECT_SOURCE_DIR}/docs/*.md)

# All examples in a language are one program, so that they share their instantiations.
function(add_examples target language source library)
  add_custom_command(OUTPUT ${source} DEPENDS ${pages} extract.py pages.py
    COMMAND ${python} ${CMAKE_CURRENT_SOURCE_DIR}/extract.py ${language} ${source})
  add_executable(${target} ${CMAKE_CURRENT_BINARY_DIR}/${source})
  target_include_directories(${target} PRIVATE ${CMAKE_CURRENT_SOURCE_DIR})
  target_link_libraries(${target} PRIVATE ${library})
  target_compile_definitions(${target} PRIVATE STREW_NO_SIMD) # Vector kernels are slow to compile, and have other tests.
  strew_enable_warnings(${target})
endfunction()

add_examples(docs_examples cpp examples.cpp strew::compiled)
add_test(NAME docs.examples COMMAND docs_examples)
set_tests_properties(docs.examples PROPERTIES LABELS docs)

if(STREW_ENABLE_CUDA)
  set(CMAKE_CUDA_FLAGS_RELEASE -O0)
  add_examples(docs_cuda_examples cuda examples.cu strew::cuda_compiled)
  add_test(NAME cuda.docs.examples COMMAND docs_cuda_examples)
  set_tests_properties(cuda.docs.examples PROPERTIES LABELS cuda SKIP_REGULAR_EXPRESSION "no CUDA device")
  add_dependencies(cuda_tests docs_cuda_examples)
endif()
