# Gets hold of strew in one WAY, then builds and runs the program in consumer/ against it.

function(run)
  execute_process(COMMAND ${ARGV} WORKING_DIRECTORY ${WORK_DIR} COMMAND_ECHO STDOUT COMMAND_ERROR_IS_FATAL ANY)
endfunction()

file(REMOVE_RECURSE ${WORK_DIR})
file(MAKE_DIRECTORY ${WORK_DIR})
set(toolchain -G ${GENERATOR} -D CMAKE_CXX_COMPILER=${CXX})

# A copy without tests/, bench/ and examples/: configuring fails if anything reaches for them.
file(COPY ${SOURCE_DIR}/CMakeLists.txt ${SOURCE_DIR}/LICENSE ${SOURCE_DIR}/cmake ${SOURCE_DIR}/include
  DESTINATION ${WORK_DIR}/source)

if(WAY STREQUAL "find_package")
  run(${CMAKE_COMMAND} -S source -B unbuilt ${toolchain} -D BUILD_TESTING=OFF)
  file(STRINGS ${WORK_DIR}/unbuilt/CMakeCache.txt searches REGEX "^(GTest|benchmark|FETCHCONTENT|CMAKE_CUDA)_")
  if(searches)
    message(FATAL_ERROR "a plain install looked for ${searches}")
  endif()
  run(${CMAKE_COMMAND} --install unbuilt --prefix ${WORK_DIR}/installed)
  file(RENAME ${WORK_DIR}/installed "${WORK_DIR}/moved elsewhere")
  file(REMOVE_RECURSE ${WORK_DIR}/source ${WORK_DIR}/unbuilt)
  set(location "${WORK_DIR}/moved elsewhere")
elseif(WAY STREQUAL "add_subdirectory")
  set(location ${WORK_DIR}/source)
elseif(WAY STREQUAL "fetch_content")
  if(NOT GIT)
    message("Skipped: git was not found")
    return()
  endif()
  run(${GIT} -C source init --quiet)
  run(${GIT} -C source add .)
  run(${GIT} -C source -c user.name=test -c user.email=test@example.invalid -c commit.gpgsign=false
    commit --quiet --message test)
  run(${GIT} -C source branch release)
  set(location file://${WORK_DIR}/source)
else()
  set(location ${WORK_DIR}/source/include)
endif()

run(${CMAKE_COMMAND} -S ${CMAKE_CURRENT_LIST_DIR}/consumer -B consumer ${toolchain} -D WAY=${WAY} -D LOCATION=${location}
  -D CMAKE_EXPORT_COMPILE_COMMANDS=ON)

# Builds and runs a program, and sets `borrowed` to whether its main.cpp leaves any of strew's functions to other files.
function(build_and_run program)
  run(${CMAKE_COMMAND} --build consumer --config Debug ${ARGN})
  run(${CMAKE_CTEST_COMMAND} --test-dir consumer --build-config Debug --output-on-failure --no-tests=error -R ^${program}$)
  file(GLOB_RECURSE object ${WORK_DIR}/consumer/CMakeFiles/${program}.dir/main.cpp.o)
  execute_process(COMMAND ${NM} -u ${object} OUTPUT_VARIABLE undefined COMMAND_ERROR_IS_FATAL ANY)
  string(REGEX MATCH "5strew" borrowed "${undefined}")
  set(borrowed "${borrowed}" PARENT_SCOPE)
endfunction()

build_and_run(consumer)
file(GLOB_RECURSE built ${WORK_DIR}/consumer/strew*.o)
if(borrowed OR built)
  message(FATAL_ERROR "a project that takes only the headers compiled a library, or needs one: ${built}")
endif()

if(NOT WAY STREQUAL "fetch_content") # That is add_subdirectory from here on.
  build_and_run(compiled_consumer --target compiled_consumer)
  file(GLOB_RECURSE built ${WORK_DIR}/consumer/strew*.o)
  if(NOT borrowed OR NOT built)
    message(FATAL_ERROR "the library was not compiled apart from the program")
  endif()
endif()

if(NOT WAY STREQUAL "copied_headers" AND NOT "$ENV{CXXFLAGS}" MATCHES "-O" AND NOT GENERATOR MATCHES "Multi-Config")
  file(STRINGS ${WORK_DIR}/consumer/compile_commands.json optimised REGEX " -O2 ")
  if(NOT optimised MATCHES "strew\\.cpp" OR optimised MATCHES "main\\.cpp")
    message(FATAL_ERROR "a project without optimisation must optimise the library alone, but has: ${optimised}")
  endif()
endif()

if(WAY STREQUAL "add_subdirectory" AND CMAKE_HOST_SYSTEM_NAME STREQUAL "Linux")
  run(${CMAKE_COMMAND} --build consumer --config Debug --target compiled_plugin)
  file(GLOB_RECURSE plugin ${WORK_DIR}/consumer/libcompiled_plugin.so)
  execute_process(COMMAND ${NM} --demangle --defined-only -D ${plugin} OUTPUT_VARIABLE exported
    COMMAND_ERROR_IS_FATAL ANY)
  if(exported MATCHES "[^\n]*::(run_on_pool|check_overlap)[^\n]*")
    message(FATAL_ERROR "a shared library that hides its symbols exports ${CMAKE_MATCH_0}")
  elseif(NOT exported MATCHES "typeinfo for strew::index_error")
    message(FATAL_ERROR "a shared library hides the types of the errors that it throws")
  endif()
endif()
