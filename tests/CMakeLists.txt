# Adds a GoogleTest program, whose cases become tests as support/list_cases.cmake says.
function(strew_add_test target)
  cmake_parse_arguments(PARSE_ARGV 1 arg "" "PREFIX;LABEL" "SOURCES;LIBRARIES")
  add_executable(${target} ${arg_SOURCES} ${CMAKE_CURRENT_FUNCTION_LIST_DIR}/support/assume_processor.cpp)
  target_link_libraries(${target} PRIVATE strew::strew strew_test_main ${arg_LIBRARIES})
  target_include_directories(${target} PRIVATE ${PROJECT_SOURCE_DIR}/tests)
  strew_enable_warnings(${target})

  if(STREW_SANITIZE) # These two policies reach no code that the others do not.
    set(excluded */seq:*/par)
  endif()
  set(tests ${CMAKE_CURRENT_BINARY_DIR}/${target}_tests.cmake)
  add_custom_command(TARGET ${target} POST_BUILD BYPRODUCTS ${tests} VERBATIM
    COMMAND ${CMAKE_COMMAND} "-DEMULATOR=${CMAKE_CROSSCOMPILING_EMULATOR}" -DPROGRAM=$<TARGET_FILE:${target}>
      -DPREFIX=${arg_PREFIX} -DLABEL=${arg_LABEL} -DEXCLUDED=${excluded} -DOUTPUT=${tests}
      -P ${CMAKE_CURRENT_FUNCTION_LIST_DIR}/support/list_cases.cmake)
  file(CONFIGURE OUTPUT ${target}_include.cmake CONTENT [[
include("${tests}" OPTIONAL RESULT_VARIABLE is_built)
if(NOT is_built)
  add_test(${target}_NOT_BUILT ${target}_NOT_BUILT)
endif()
]])
  set_property(DIRECTORY APPEND PROPERTY TEST_INCLUDE_FILES ${CMAKE_CURRENT_BINARY_DIR}/${target}_include.cmake)
endfunction()

# Compiles each target's files as one. They then share the parsing of the headers, and the kernels that they both call.
function(strew_compile_together)
  set_target_properties(${ARGN} PROPERTIES UNITY_BUILD ON UNITY_BUILD_BATCH_SIZE 0)
endfunction()

# Builds the source of strew::compiled into a program, with that program's flags. The linker then leaves the library out.
function(strew_compile_library_again target)
  target_sources(${target} PRIVATE ${PROJECT_SOURCE_DIR}/cmake/strew.cpp)
endfunction()

# ctest ends with a summary of the skipped tests, from the report that the presets ask for.
file(CONFIGURE OUTPUT ${PROJECT_BINARY_DIR}/CTestCustom.cmake CONTENT [[
set(CTEST_CUSTOM_MAXIMUM_PASSED_TEST_OUTPUT_SIZE 1000000)
set(CTEST_CUSTOM_PRE_TEST "\"${CMAKE_COMMAND}\" -E rm -f tests.xml")
set(CTEST_CUSTOM_POST_TEST "\"${CMAKE_COMMAND}\" -DREPORT=tests.xml -P \"${CMAKE_CURRENT_SOURCE_DIR}/support/skipped.cmake\"")
]])

# Optimising GoogleTest's macros costs time and tests nothing. What holds kernels or runs long asks for more.
add_compile_options($<$<COMPILE_LANGUAGE:CXX>:-O0>)

find_package(OpenMP QUIET COMPONENTS CXX)

add_subdirectory(support)
add_subdirectory(behaviour)
add_subdirectory(cpu)

strew_add_test(vocabulary_test SOURCES core/half_test.cpp core/operators_test.cpp core/sources_test.cpp
  core/temporaries_test.cpp core/view_test.cpp quantize_test.cpp reducers/visit_test.cpp LIBRARIES strew_test_support)
target_compile_definitions(vocabulary_test PRIVATE STREW_NO_SIMD)
strew_compile_together(vocabulary_test)

find_package(Eigen3 3.4 QUIET NO_MODULE)
if((STREW_TEST_TOOLCHAIN OR STREW_SANITIZE) AND Eigen3_FOUND)
  strew_add_test(eigen_test SOURCES core/eigen_test.cpp LABEL eigen LIBRARIES strew_test_support Eigen3::Eigen)
  target_compile_definitions(eigen_test PRIVATE STREW_NO_SIMD)
endif()

if(STREW_TEST_TOOLCHAIN)
  add_subdirectory(c)
  add_subdirectory(package)
  add_subdirectory(toolchain)
endif()
if(STREW_BUILD_BENCH)
  add_subdirectory(bench)
endif()
if(STREW_ENABLE_CUDA)
  add_subdirectory(cuda)
endif()
add_subdirectory(mpi)
add_subdirectory(behaviour/numerics)
add_subdirectory(stress)
if(STREW_BUILD_EXAMPLES)
  add_subdirectory(docs)
  add_subdirectory(examples)
endif()

if(CMAKE_CXX_FLAGS MATCHES "--coverage")
  add_custom_target(coverage-report COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/coverage.py ${PROJECT_BINARY_DIR} USES_TERMINAL)
endif()
