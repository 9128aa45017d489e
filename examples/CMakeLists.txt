# Their data is tiny, and this builds several times as fast.
add_compile_options($<$<COMPILE_LANGUAGE:CXX>:-O0>)
set(CMAKE_CUDA_FLAGS_RELEASE -O0)

function(add_example name source library)
  add_executable(example_${name} ${source})
  set_target_properties(example_${name} PROPERTIES OUTPUT_NAME ${name})
  target_link_libraries(example_${name} PRIVATE ${library})
  strew_enable_warnings(example_${name})
endfunction()

add_example(quickstart quickstart.cpp strew::strew) # With the headers alone, as the README builds it
foreach(example IN ITEMS custom_reducer embedding_layer gcn_aggregation gcn_training graph_attention voxel_pooling)
  add_example(${example} ${example}.cpp strew::compiled)
endforeach()
if(MPI_CXX_FOUND)
  add_example(mpi_aggregation mpi_aggregation.cpp "strew::compiled;MPI::MPI_CXX")
endif()
if(STREW_ENABLE_CUDA)
  add_example(embedding_layer_cuda embedding_layer.cu strew::cuda_compiled)
endif()
