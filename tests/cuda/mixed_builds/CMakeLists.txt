# One call, compiled with three sets of flags, in one program and in three shared libraries. The newer architecture and
# the legacy stream come first, so that the linker would prefer their copies of shared symbols.

set(builds sm_90 sm_75 per_thread)
foreach(build IN LISTS builds ITEMS main)
  if(build STREQUAL main)
    add_library(cuda_mixed_main OBJECT main.cu)
  else()
    add_library(cuda_mixed_${build} OBJECT sum.cu)
    target_compile_definitions(cuda_mixed_${build} PRIVATE BUILD=${build})
    target_compile_options(cuda_mixed_${build} PRIVATE -Xcompiler=-fno-inline)
  endif()
  set_target_properties(cuda_mixed_${build} PROPERTIES CUDA_ARCHITECTURES 75-virtual POSITION_INDEPENDENT_CODE ON)
  target_link_libraries(cuda_mixed_${build} PRIVATE strew::cuda)
  strew_enable_warnings(cuda_mixed_${build})
endforeach()
set_target_properties(cuda_mixed_sm_90 PROPERTIES CUDA_ARCHITECTURES 90-virtual CUDA_VISIBILITY_PRESET hidden)
target_compile_options(cuda_mixed_per_thread PRIVATE --default-stream=per-thread)
# The other builds use the headers alone.
target_sources(cuda_mixed_per_thread PRIVATE ${PROJECT_SOURCE_DIR}/cmake/strew.cu)
target_compile_definitions(cuda_mixed_per_thread PRIVATE STREW_CUDA_SEPARATE_COMPILATION)
# CUDA 12 exports kernels by default.
if(CMAKE_CUDA_COMPILER_VERSION VERSION_GREATER_EQUAL 13)
  target_compile_options(cuda_mixed_sm_75 PRIVATE
    --device-entity-has-hidden-visibility=false --static-global-template-stub=false)
endif()

function(add_mixed_test name label)
  add_executable(cuda_mixed_${name} $<TARGET_OBJECTS:cuda_mixed_main>)
  add_test(NAME cuda.mixed_${name} COMMAND cuda_mixed_${name})
  set_tests_properties(cuda.mixed_${name} PROPERTIES LABELS ${label} SKIP_RETURN_CODE 77)
endfunction()

add_mixed_test(files cuda)
add_mixed_test(libraries cuda)
# Each library has its own runtime here, as by nvcc's default. A simulator cannot take the place of those.
add_mixed_test(runtimes hardware)
set_target_properties(cuda_mixed_runtimes PROPERTIES CUDA_RUNTIME_LIBRARY Static)

foreach(build IN LISTS builds)
  set(objects $<TARGET_OBJECTS:cuda_mixed_${build}>)
  target_sources(cuda_mixed_files PRIVATE ${objects})
  add_library(cuda_library_${build} SHARED ${objects})
  target_link_libraries(cuda_mixed_libraries PRIVATE cuda_library_${build})
  add_library(cuda_runtime_${build} SHARED ${objects})
  set_target_properties(cuda_runtime_${build} PROPERTIES CUDA_RUNTIME_LIBRARY Static)
  target_link_libraries(cuda_mixed_runtimes PRIVATE cuda_runtime_${build})

  add_test(NAME cuda.exports.${build} COMMAND ${CMAKE_COMMAND} -DNM=${CMAKE_NM}
    -DLIBRARY=$<TARGET_FILE:cuda_runtime_${build}> -P ${CMAKE_CURRENT_SOURCE_DIR}/exports.cmake)
  set_tests_properties(cuda.exports.${build} PROPERTIES LABELS nvcc)
endforeach()
