# Takes strew::cuda_compiled into the project in this folder by add_subdirectory, and then builds that by find_package.

set(work ${CMAKE_CURRENT_BINARY_DIR}/package)
file(REMOVE_RECURSE ${work})

function(run)
  execute_process(COMMAND ${CMAKE_COMMAND} ${ARGN} COMMAND_ERROR_IS_FATAL ANY)
endfunction()

function(configure source folder)
  run(-S ${source} -B ${work}/${folder} -G ${GENERATOR} -DCMAKE_CXX_COMPILER=${CXX} -DCMAKE_CUDA_COMPILER=${NVCC}
    --no-warn-unused-cli ${ARGN})
endfunction()

configure(${CMAKE_CURRENT_LIST_DIR} by_subdirectory -DSTREW_SOURCE=${SOURCE_DIR})
file(READ ${work}/by_subdirectory/compile_commands.json commands)
if(NOT commands MATCHES "-DSTREW_CUDA_SEPARATE_COMPILATION[^\n]*compute_90[^\n]*strew\\.cu")
  message(FATAL_ERROR "the library would not be built for the project's architecture:\n${commands}")
endif()

configure(${SOURCE_DIR} strew -DBUILD_TESTING=OFF)
run(--install ${work}/strew --prefix ${work}/prefix)

# A project without C++ cannot have the compiled targets, but must still find the package.
file(WRITE ${work}/no_cxx_source/CMakeLists.txt [[
cmake_minimum_required(VERSION 3.25)
project(no_cxx C)
find_package(strew REQUIRED)
]])
configure(${work}/no_cxx_source no_cxx -DCMAKE_PREFIX_PATH=${work}/prefix)

configure(${CMAKE_CURRENT_LIST_DIR} by_package -DCMAKE_PREFIX_PATH=${work}/prefix
  -DSTREW_DEBUG_COMPILED=ON) # tests/package builds the optimised library.
run(--build ${work}/by_package --target compiled compiled_for_cpu)

execute_process(COMMAND ${CMAKE_COMMAND} --build ${work}/by_package --target other_architecture
  RESULT_VARIABLE failed OUTPUT_VARIABLE log ERROR_VARIABLE log)
if(NOT failed OR NOT log MATCHES "undefined[^\n]*compiled_for_sm_750")
  message(FATAL_ERROR "expected a link error that names the architecture, but got:\n${log}")
endif()
