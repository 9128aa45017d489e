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

run(${CMAKE_COMMAND} -S ${CMAKE_CURRENT_LIST_DIR}/consumer -B consumer ${toolchain} -D WAY=${WAY} -D LOCATION=${location})
run(${CMAKE_COMMAND} --build consumer --config Debug)
run(${CMAKE_CTEST_COMMAND} --test-dir consumer --build-config Debug --output-on-failure --no-tests=error)
