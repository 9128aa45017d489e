# The C interface on CUDA, called from C. The library has each kernel for both back ends.
enable_language(C)
find_package(CUDAToolkit REQUIRED)

include(${CMAKE_CURRENT_LIST_DIR}/../../../bindings/c/library.cmake)
strew_add_c_library(c_cuda_library
  reduce-stored-float32-int64-sum reduce-stored-float32-int64-sum-cuda make_plan-int64 make_plan-int64-cuda)
target_compile_definitions(c_cuda_library PRIVATE STREW_NO_SIMD)
strew_enable_warnings(c_cuda_library)

add_executable(c_cuda_test main.c)
target_compile_options(c_cuda_test PRIVATE -std=c99 ${STREW_WARNINGS})
target_link_libraries(c_cuda_test PRIVATE c_cuda_library CUDA::cudart ${CMAKE_DL_LIBS})

add_test(NAME cuda.c_interface COMMAND c_cuda_test)
set_tests_properties(cuda.c_interface PROPERTIES LABELS cuda SKIP_RETURN_CODE 77)
