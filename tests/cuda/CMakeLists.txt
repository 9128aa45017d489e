# Tests labelled `cuda` need a device or a simulator, and skip without one. Those labelled `hardware` need a device,
# and those labelled `nvcc` only compile.

# Device code is optimised regardless. Optimising these files' host code would only slow the build.
set(CMAKE_CUDA_FLAGS_RELEASE -O0)

add_compile_definitions(STREW_TEST_POLICIES="cuda/policies.cuh")
include_directories(SYSTEM ${CMAKE_CUDA_TOOLKIT_INCLUDE_DIRECTORIES})

# Writes a file that includes the sources, which so share the headers and their common kernels. CMake's own unity builds
# take CUDA only from 3.31.
function(join_as_cuda name)
  list(TRANSFORM ARGN REPLACE "(.+)" "#include \"\\1\"\n" OUTPUT_VARIABLE lines)
  list(JOIN lines "" text)
  file(CONFIGURE OUTPUT ${name} CONTENT "${text}")
endfunction()

set(lazy_operations ${STREW_OPERATION_SOURCES})
set(plain_operations ${STREW_OPERATION_SOURCES})
list(FILTER lazy_operations INCLUDE REGEX "lazy[^/]*$")
list(FILTER plain_operations EXCLUDE REGEX "lazy[^/]*$")
join_as_cuda(lazy_operations.cu ${lazy_operations})
join_as_cuda(plain_operations.cu ${plain_operations})
join_as_cuda(direct_tests.cu
  ${STREW_DIRECT_TEST_SOURCES} cuda/lazy_items_test.cu cuda/memory_test.cu cuda/streams_test.cu cuda/thrust_test.cu
  cuda/kept_faults_test.cu cuda/long_sums_test.cu cuda/partial_test.cu cuda/runtime_test.cu cuda/states_test.cu
  cuda/graphs_test.cu cuda/opening_test.cu cuda/order_free_test.cu cuda/order_test.cu cuda/tables_test.cu
  cuda/unsorted_test.cu cuda/updates_test.cu)
set(joined ${CMAKE_CURRENT_BINARY_DIR})
set_source_files_properties(${joined}/direct_tests.cu PROPERTIES COMPILE_OPTIONS --extended-lambda)

strew_add_test_objects(cuda_backend backend.cu)
target_link_libraries(cuda_backend PUBLIC strew::cuda_compiled ${CMAKE_DL_LIBS})
strew_add_test_objects(cuda_operations ${joined}/plain_operations.cu ${joined}/lazy_operations.cu)

strew_add_test(cuda_test PREFIX cuda. LABEL cuda SOURCES ${joined}/direct_tests.cu kernels_test.cpp
  LIBRARIES behaviour_cases behaviour_properties cuda_backend cuda_operations)
# runtime_test.cu stands between the tests and these functions.
foreach(function IN ITEMS cudaDeviceGetAttribute cudaGetDevice cudaMalloc cudaMallocFromPoolAsync cudaMemPoolTrimTo
    cudaPointerGetAttributes)
  target_link_options(cuda_test PRIVATE LINKER:--wrap=${function})
endforeach()

# All that runs on a device.
add_custom_target(cuda_tests)
add_dependencies(cuda_tests cuda_test)
if(TARGET bench_cuda_test)
  add_dependencies(cuda_tests bench_cuda_test)
endif()

if(NOT STREW_TEST_TOOLCHAIN)
  return()
endif()

strew_add_test(cuda_large_test PREFIX cuda. LABEL large LIBRARIES behaviour_large cuda_backend cuda_operations)

# Prints hashes of many results, for comparison between runs and devices.
add_executable(cuda_bits bits.cpp verb_bits.cu)
target_link_libraries(cuda_bits PRIVATE cuda_backend cuda_operations)
strew_enable_warnings(cuda_bits)

add_subdirectory(../c/cuda c)
add_subdirectory(mixed_builds)
add_dependencies(cuda_tests c_cuda_test cuda_large_test cuda_bits cuda_mixed_files cuda_mixed_libraries cuda_mixed_runtimes)

set(nvcc ${CMAKE_CUDA_COMPILER} -std=c++17 -I${PROJECT_SOURCE_DIR}/include)
if(CMAKE_CUDA_HOST_COMPILER)
  list(APPEND nvcc -ccbin ${CMAKE_CUDA_HOST_COMPILER})
endif()

function(add_nvcc_test name script)
  add_test(NAME cuda.${name}
    COMMAND ${CMAKE_COMMAND} "-DCOMPILE=${nvcc}" ${ARGN} -P ${CMAKE_CURRENT_SOURCE_DIR}/${script})
  set_tests_properties(cuda.${name} PROPERTIES LABELS nvcc)
endfunction()

file(GLOB misuses CONFIGURE_DEPENDS misuse/*.cu)
foreach(source IN LISTS misuses)
  cmake_path(GET source STEM misuse)
  add_nvcc_test(must_not_compile.${misuse} must_not_compile.cmake -DSOURCE=${source})
endforeach()

add_nvcc_test(package package/consume.cmake -DSOURCE_DIR=${PROJECT_SOURCE_DIR} -DCXX=${CMAKE_CXX_COMPILER}
  -DNVCC=${CMAKE_CUDA_COMPILER} "-DGENERATOR=${CMAKE_GENERATOR}")

# One of each kernel, for the oldest and the reference architecture. .ci/cuda_toolkits has every reducer, and the rest.
foreach(architecture IN ITEMS 75 90)
  add_nvcc_test(no_warnings_or_spills.sm_${architecture} no_warnings_or_spills.cmake
    -DARCHITECTURE=${architecture} -DALL_REDUCERS=0 -DDEVICE_ONLY=$<EQUAL:${architecture},75>)
endforeach()
