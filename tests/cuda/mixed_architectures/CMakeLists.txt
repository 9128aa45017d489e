# One call, compiled for two GPUs. The newer comes first, so that the linker would prefer its copies of shared symbols.

add_executable(cuda_mixed_architectures)
foreach(architecture IN ITEMS 90 75)
  add_library(cuda_sum_${architecture} OBJECT sum.cu)
  set_target_properties(cuda_sum_${architecture} PROPERTIES CUDA_ARCHITECTURES ${architecture}-virtual)
  target_compile_definitions(cuda_sum_${architecture} PRIVATE SUM=sum_${architecture})
  target_compile_options(cuda_sum_${architecture} PRIVATE -Xcompiler=-fno-inline)
  target_link_libraries(cuda_sum_${architecture} PRIVATE strew::cuda)
  strew_enable_warnings(cuda_sum_${architecture})
  target_sources(cuda_mixed_architectures PRIVATE $<TARGET_OBJECTS:cuda_sum_${architecture}>)
endforeach()

add_library(cuda_mixed_main OBJECT main.cu)
set_target_properties(cuda_mixed_main PROPERTIES CUDA_ARCHITECTURES 75-virtual)
target_link_libraries(cuda_mixed_main PRIVATE strew::cuda)
strew_enable_warnings(cuda_mixed_main)
target_link_libraries(cuda_mixed_architectures PRIVATE cuda_mixed_main)

add_test(NAME cuda.mixed_architectures COMMAND cuda_mixed_architectures)
set_tests_properties(cuda.mixed_architectures PROPERTIES LABELS cuda SKIP_RETURN_CODE 77)
