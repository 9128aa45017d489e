# Promises about compiling and linking. The flags are those of GCC and Clang.

# Runs a script of this directory, which finds the start of a compiler's command line in COMPILE.
function(add_script_test name script)
  set(compile ${CMAKE_CXX_COMPILER} -std=c++${CMAKE_CXX_STANDARD} -I${PROJECT_SOURCE_DIR}/include)
  add_test(NAME ${name}
    COMMAND ${CMAKE_COMMAND} "-DCOMPILE=${compile}" ${ARGN} -P ${CMAKE_CURRENT_FUNCTION_LIST_DIR}/${script})
  set_tests_properties(${name} PROPERTIES LABELS toolchain)
endfunction()

set(include ${PROJECT_SOURCE_DIR}/include)
file(GLOB_RECURSE headers CONFIGURE_DEPENDS RELATIVE ${include} ${include}/*.hpp ${include}/*.inl)
list(FILTER headers EXCLUDE REGEX "^strew/cuda/.*inl$")
if(NOT MPI_CXX_FOUND)
  list(FILTER headers EXCLUDE REGEX "^strew/mpi")
endif()
list(TRANSFORM MPI_CXX_INCLUDE_DIRS PREPEND -isystem OUTPUT_VARIABLE mpi_flags)
list(TRANSFORM MPI_CXX_COMPILE_DEFINITIONS PREPEND -D OUTPUT_VARIABLE mpi_definitions)

# Most of these tests' time would go into parsing the same few headers, so those are precompiled first.
set(precompiled ${CMAKE_CURRENT_BINARY_DIR}/precompiled)
set(common_headers strew/cpu/ids/id_lines.hpp strew/reducers/writer.hpp strew/core/rows.hpp strew/core/groups.hpp
  strew/core/error.hpp) # The largest first
foreach(header IN LISTS common_headers ITEMS strew/strew.hpp)
  file(CONFIGURE OUTPUT ${precompiled}/${header} CONTENT "#include <${header}>\n")
  add_test(NAME precompile.${header} COMMAND ${CMAKE_CXX_COMPILER} -std=c++${CMAKE_CXX_STANDARD} -I${include}
    ${STREW_WARNINGS} -Werror -DSTREW_SEPARATE_COMPILATION -x c++-header ${precompiled}/${header}
    -o ${precompiled}/${header}.gch)
  set_tests_properties(precompile.${header} PROPERTIES LABELS toolchain FIXTURES_SETUP precompiled)
endforeach()

# Usage: add_header_test(NAME HEADER [FLAGS FLAG...] [PRECOMPILED HEADER...])
function(add_header_test name header)
  cmake_parse_arguments(PARSE_ARGV 2 arg "" "" "FLAGS;PRECOMPILED")
  set(flags ${STREW_WARNINGS} -Werror ${arg_FLAGS})
  if(header MATCHES "^strew/mpi") # No other header may need it.
    list(APPEND flags ${mpi_flags} ${mpi_definitions})
  endif()
  list(JOIN flags "$<SEMICOLON>" flags)
  list(JOIN arg_PRECOMPILED "$<SEMICOLON>" common)
  set(source ${CMAKE_CURRENT_BINARY_DIR}/alone/${header}.cpp)
  file(CONFIGURE OUTPUT ${source} CONTENT "#include <${header}>\n#include <${header}>\n")
  add_script_test(${name}.${header} header_alone.cmake -DSOURCE=${source} -DHEADER=${header} -DINCLUDE_DIR=${include}
    -DFLAGS=${flags} -DPRECOMPILED=${common} -DPRECOMPILED_DIR=${precompiled})
  if(common)
    set_tests_properties(${name}.${header} PROPERTIES FIXTURES_REQUIRED precompiled)
  endif()
endfunction()

# Each file compiles without the .inl files, whose includes could hide a missing one. Public headers also do with them.
foreach(header IN LISTS headers)
  add_header_test(header_alone ${header} FLAGS -DSTREW_SEPARATE_COMPILATION PRECOMPILED ${common_headers})
endforeach()
list(FILTER headers EXCLUDE REGEX "^strew/src\\.hpp$|inl$")
foreach(header IN LISTS headers)
  if(header MATCHES "^strew/[^/]+$")
    add_header_test(header_only ${header})
  endif()
endforeach()

# Macros act on the text, so one file covers every header and all its templates.
list(TRANSFORM headers PREPEND "-include" OUTPUT_VARIABLE every_header)
add_test(NAME after_windows_macros COMMAND ${CMAKE_CXX_COMPILER} -std=c++${CMAKE_CXX_STANDARD}
  -I${PROJECT_SOURCE_DIR}/include ${STREW_WARNINGS} ${mpi_flags} ${mpi_definitions} -Werror -fsyntax-only
  -include ${CMAKE_CURRENT_SOURCE_DIR}/windows_macros.hpp ${every_header} ${CMAKE_CURRENT_SOURCE_DIR}/tour/calls.cpp)
set_tests_properties(after_windows_macros PROPERTIES LABELS toolchain)

add_script_test(macros_are_prefixed macros_are_prefixed.cmake -DINCLUDE_DIR=${PROJECT_SOURCE_DIR}/include)

file(GLOB misuses CONFIGURE_DEPENDS misuse/*.cpp)
foreach(source IN LISTS misuses)
  cmake_path(GET source STEM misuse)
  add_script_test(must_not_compile.${misuse} must_not_compile.cmake
    -DSOURCE=${source} -DFLAGS=-DSTREW_SEPARATE_COMPILATION$<SEMICOLON>-include${precompiled}/strew/strew.hpp)
  set_tests_properties(must_not_compile.${misuse} PROPERTIES FIXTURES_REQUIRED precompiled)
endforeach()

if(MPI_CXX_FOUND)
  list(JOIN mpi_flags "$<SEMICOLON>" joined_flags)
  add_script_test(must_not_compile.mpi_options_twice must_not_compile.cmake
    -DSOURCE=${CMAKE_CURRENT_SOURCE_DIR}/misuse/mpi/options_twice.cpp -DFLAGS=${joined_flags})
endif()

if(Eigen3_FOUND)
  add_script_test(must_not_compile.eigen_expression must_not_compile.cmake
    -DSOURCE=${CMAKE_CURRENT_SOURCE_DIR}/misuse/eigen/expression.cpp -DFLAGS=-isystem${EIGEN3_INCLUDE_DIR})
  set_tests_properties(must_not_compile.eigen_expression PROPERTIES LABELS "eigen;toolchain")
endif()

if(CMAKE_CXX_COMPILER_ID STREQUAL "GNU" AND UNIX)
  add_script_test(compile_time.argmax_by_index compile_time.cmake -DREDUCER=argmax -DGROUPS=by_index)
  add_script_test(compile_time.sum_by_offsets compile_time.cmake -DREDUCER=sum -DGROUPS=by_offsets)
endif()

add_executable(no_exceptions no_exceptions.cpp)
target_link_libraries(no_exceptions PRIVATE strew::strew)
target_compile_options(no_exceptions PRIVATE -fno-exceptions)
strew_enable_warnings(no_exceptions)
add_script_test(no_exceptions.prints_and_aborts prints_and_aborts.cmake -DPROGRAM=$<TARGET_FILE:no_exceptions>)

if(CMAKE_SYSTEM_NAME STREQUAL "Linux" AND CMAKE_SYSTEM_PROCESSOR STREQUAL "x86_64" AND NOT STREW_SANITIZE)
  find_program(STREW_QEMU qemu-x86_64)
  add_executable(hidden_feature hidden_feature.cpp)
  target_link_libraries(hidden_feature PRIVATE strew::strew)
  strew_enable_warnings(hidden_feature)

  function(add_qemu_test name features instruction_set)
    if(STREW_QEMU)
      add_test(NAME qemu.${name} COMMAND ${STREW_QEMU} -cpu Haswell,check=off,${features} $<TARGET_FILE:hidden_feature>)
    else()
      add_test(NAME qemu.${name} COMMAND ${CMAKE_COMMAND} -E echo "no qemu-x86_64")
    endif()
    set_tests_properties(qemu.${name} PROPERTIES
      LABELS qemu PASS_REGULAR_EXPRESSION "right sums on ${instruction_set}" SKIP_REGULAR_EXPRESSION "no qemu")
  endfunction()

  add_qemu_test(with_every_feature +f16c avx2)
  foreach(feature IN ITEMS avx2 f16c fma popcnt)
    add_qemu_test(without_${feature} -${feature} sse2)
  endforeach()
endif()

if(CMAKE_CXX_COMPILER_ID STREQUAL "GNU")
  strew_add_test(regrouped_test SOURCES regrouped_test.cpp LABEL toolchain)
  target_compile_options(regrouped_test PRIVATE -O2)
endif()

add_subdirectory(mixed_flags)
