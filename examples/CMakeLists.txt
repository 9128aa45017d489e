# Their data is tiny, and they build several times as fast with no optimisation and no vector kernels.
add_compile_options($<$<COMPILE_LANGUAGE:CXX>:-O0>)
set(CMAKE_CUDA_FLAGS_RELEASE -O0)

function(add_example name source library)
  add_executable(example_${name} ${source})
  set_target_properties(example_${name} PROPERTIES OUTPUT_NAME ${name})
  target_link_libraries(example_${name} PRIVATE ${library})
  strew_enable_warnings(example_${name})
endfunction()

add_example(quickstart quickstart.cpp strew::strew) # With the headers alone, as the README builds it
foreach(example IN ITEMS click_model custom_reducer gatv2_training gcn_aggregation gcn_training voxel_pooling)
  add_example(${example} ${example}.cpp strew::compiled)
  target_compile_definitions(example_${example} PRIVATE STREW_NO_SIMD)
endforeach()
if(MPI_CXX_FOUND)
  add_example(mpi_aggregation mpi_aggregation.cpp "strew::compiled;MPI::MPI_CXX")
endif()
if(STREW_ENABLE_CUDA)
  add_example(click_model_cuda click_model.cu strew::cuda_compiled)
endif()
