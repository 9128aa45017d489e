# The library under stress. Kernels are costly, so the tests that serve any verb are compiled once, and linked twice:
# to the behaviour suite's verbs, and to a few that are built for ThreadSanitizer.

if(NOT CMAKE_SYSTEM_NAME STREQUAL "Linux")
  return()
endif()

add_compile_definitions(STREW_TEST_POLICIES="cpu/policies.hpp")

strew_add_test_objects(stress_cases
  support/strided.cpp support/subject.cpp support/wild_groups.cpp fuzz_calls.cpp failures_test.cpp fuzz_test.cpp)
target_compile_options(stress_cases PRIVATE -O1 -fno-sanitize=all) # The library is not in them.
set(cases numerics_support stress_cases cpu_backend)

strew_add_test(stress_suite_test PREFIX stress.suite. LABEL stress
  LIBRARIES cpu_basic_operations numerics_support stress_cases cpu_operations cpu_routines cpu_backend)
strew_compile_together(stress_cases stress_suite_test)

if(STREW_SANITIZE)
  target_sources(stress_suite_test PRIVATE findings_test.cpp updates.cpp)
  target_compile_definitions(stress_suite_test PRIVATE STREW_NO_SIMD)
endif()
if(STREW_SANITIZE OR NOT STREW_TEST_TOOLCHAIN)
  return()
endif()

strew_add_test(stress_test PREFIX stress. LABEL stress
  SOURCES verbs.cpp updates.cpp direct_failures_test.cpp findings_test.cpp id_limits_test.cpp LIBRARIES ${cases})
target_compile_definitions(stress_test PRIVATE STREW_NO_SIMD)
set_target_properties(stress_test PROPERTIES CXX_EXTENSIONS ON) # For 128-bit ids
strew_compile_library_again(stress_test)
strew_compile_together(stress_test)

# Older runtimes do not start under some kernels' address randomisation.
include(CheckCXXSourceRuns)
if(NOT CMAKE_CROSSCOMPILING)
  block()
    set(CMAKE_REQUIRED_FLAGS -fsanitize=thread)
    check_cxx_source_runs("int main() {}" STREW_HAS_THREAD_SANITIZER)
  endblock()
endif()
if(STREW_HAS_THREAD_SANITIZER)
  target_sources(stress_test PRIVATE races_test.cpp ../cpu/threads_test.cpp)
  target_compile_options(stress_test PRIVATE -fsanitize=thread)
  target_link_options(stress_test PRIVATE -fsanitize=thread)
endif()

strew_add_test(stress_large_test PREFIX stress. LABEL large SOURCES large_test.cpp
  LIBRARIES cpu_basic_operations cpu_operations cpu_backend)
target_compile_options(stress_large_test PRIVATE -O1)

if(NOT CMAKE_CROSSCOMPILING)
  strew_add_test(stress_process_test PREFIX stress. LABEL stress SOURCES process_test.cpp helpers_test.cpp plugin.cpp
    LIBRARIES ${CMAKE_DL_LIBS})
  strew_compile_together(stress_process_test)
  set_target_properties(stress_process_test PROPERTIES ENABLE_EXPORTS ON)
  target_compile_definitions(stress_process_test PRIVATE STREW_PLUGIN_DIR="$<TARGET_FILE_DIR:plugin_hidden>")

  function(add_plugin name visibility)
    add_library(plugin_${name} MODULE plugin.cpp)
    target_link_libraries(plugin_${name} PRIVATE strew::strew ${ARGN})
    set_target_properties(plugin_${name} PROPERTIES CXX_VISIBILITY_PRESET ${visibility})
    # GCC's unique symbols would keep it loaded for good.
    target_compile_options(plugin_${name} PRIVATE -O1 $<$<CXX_COMPILER_ID:GNU>:-fno-gnu-unique>)
    strew_enable_warnings(plugin_${name})
    add_dependencies(stress_process_test plugin_${name})
  endfunction()

  add_plugin(hidden hidden)
  add_plugin(visible default)
  add_plugin(no_exceptions hidden)
  target_compile_options(plugin_no_exceptions PRIVATE -fno-exceptions)
  if(OpenMP_CXX_FOUND)
    add_plugin(openmp hidden OpenMP::OpenMP_CXX)
    target_compile_definitions(stress_process_test PRIVATE STREW_OPENMP_PLUGIN)
  endif()
endif()
