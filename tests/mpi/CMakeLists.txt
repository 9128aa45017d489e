# Tests labelled `mpi` start 1, 2 and 3 ranks on this machine, and skip without MPI.

if(NOT MPI_CXX_FOUND OR NOT MPIEXEC_EXECUTABLE)
  add_test(NAME mpi COMMAND ${CMAKE_COMMAND} -E echo "no MPI")
  set_tests_properties(mpi PROPERTIES LABELS mpi SKIP_REGULAR_EXPRESSION "no MPI")
  return()
endif()

add_executable(mpi_test mpi_test.cpp)
target_link_libraries(mpi_test PRIVATE strew_test_support MPI::MPI_CXX)
strew_enable_warnings(mpi_test)

foreach(ranks RANGE 1 3)
  set(launch ${MPIEXEC_EXECUTABLE} ${MPIEXEC_NUMPROC_FLAG} ${ranks} ${MPIEXEC_PREFLAGS})
  set(tests mpi.ranks_${ranks})
  add_test(NAME mpi.ranks_${ranks} COMMAND ${launch} $<TARGET_FILE:mpi_test> ${MPIEXEC_POSTFLAGS} --gtest_brief=1)
  if(STREW_BUILD_EXAMPLES)
    list(APPEND tests mpi.example.ranks_${ranks})
    add_test(NAME mpi.example.ranks_${ranks} COMMAND ${CMAKE_COMMAND}
      "-DPROGRAM=${launch};$<TARGET_FILE:example_mpi_aggregation>;${MPIEXEC_POSTFLAGS}"
      -D EXPECTED=${CMAKE_CURRENT_SOURCE_DIR}/mpi_aggregation.txt -P ${PROJECT_SOURCE_DIR}/tests/examples/prints.cmake)
  endif()
  # Ranks spin while they wait, so they need cores of their own. A hang must end as a failure.
  set_tests_properties(${tests} PROPERTIES LABELS mpi PROCESSORS ${ranks} TIMEOUT 300)
endforeach()

# Each way to start MPI needs a process of its own.
add_executable(mpi_start_test start_test.cpp)
target_link_libraries(mpi_start_test PRIVATE strew_test_support strew_test_main MPI::MPI_CXX)
target_compile_definitions(mpi_start_test PRIVATE STREW_NO_SIMD)
strew_enable_warnings(mpi_start_test)

set(starts plain funneled)
if(MPI_CXX_VERSION VERSION_GREATER_EQUAL 4)
  list(APPEND starts session)
endif()
foreach(start IN LISTS starts)
  add_test(NAME mpi.start.${start} COMMAND ${MPIEXEC_EXECUTABLE} ${MPIEXEC_NUMPROC_FLAG} 2 ${MPIEXEC_PREFLAGS}
    $<TARGET_FILE:mpi_start_test> ${MPIEXEC_POSTFLAGS} --gtest_brief=1 --gtest_filter=mpi_start.${start}_*)
  set_tests_properties(mpi.start.${start} PROPERTIES LABELS mpi PROCESSORS 2 TIMEOUT 300)
endforeach()

# This one is labelled `cuda`, since it also needs a device or a simulator. The ranks may share a device.
if(STREW_ENABLE_CUDA)
  set(CMAKE_CUDA_FLAGS_RELEASE -O0) # As in ../cuda
  add_executable(mpi_cuda_test cuda_test.cu mock_transport.cpp)
  target_compile_definitions(mpi_cuda_test PRIVATE STREW_TEST_POLICIES="cuda/policies.cuh")
  target_include_directories(mpi_cuda_test SYSTEM PRIVATE ${CMAKE_CUDA_TOOLKIT_INCLUDE_DIRECTORIES})
  target_link_libraries(mpi_cuda_test PRIVATE cuda_backend MPI::MPI_CXX)
  target_link_options(mpi_cuda_test PRIVATE LINKER:--wrap=cudaMallocFromPoolAsync LINKER:--wrap=cudaMemcpyAsync)
  strew_enable_warnings(mpi_cuda_test)
  add_dependencies(cuda_tests mpi_cuda_test)

  add_test(NAME cuda.mpi COMMAND ${MPIEXEC_EXECUTABLE} ${MPIEXEC_NUMPROC_FLAG} 2 ${MPIEXEC_PREFLAGS}
    $<TARGET_FILE:mpi_cuda_test> ${MPIEXEC_POSTFLAGS} --gtest_brief=1)
  set_tests_properties(cuda.mpi PROPERTIES LABELS cuda PROCESSORS 2 TIMEOUT 300 SKIP_REGULAR_EXPRESSION "no CUDA device")
endif()
