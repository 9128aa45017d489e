# Each combination of operation, reducer and type is a kernel that takes seconds to compile, on each device. So a build
# chooses its kernels, and spreads them over translation units.

if(BUILD_TESTING)
  set(default tested)
else()
  set(default common)
endif()
set(STREW_BENCH_KERNELS ${default} CACHE STRING
  "What strew-bench can time: a list of all, common, tested, or OPERATION/REDUCER/TYPE with * for any and - for none")

set(default_run gather/-/float)
foreach(operation IN ITEMS scatter coo csr plan)
  list(APPEND default_run ${operation}/sum/float ${operation}/mean/float ${operation}/max/float ${operation}/argmax/float)
endforeach()

# The named sets, for each device. A kernel takes several times as long to compile for CUDA.
set(all_on_cpu */*/*)
set(all_on_cuda */*/*)
set(common_on_cpu */*/float)
set(common_on_cuda ${default_run})
foreach(operation IN ITEMS bag weighted_bag tables)
  list(APPEND common_on_cpu ${operation}/sum/half ${operation}/sum/quantized8)
  list(APPEND common_on_cuda ${operation}/sum/float)
endforeach()
list(APPEND common_on_cuda tables_adagrad/sum/float tables_rowwise/sum/float)

set(tested_on_cpu ${default_run} bag/sum/float)
if(STREW_SANITIZE) # Only the tests of the command line run under the sanitizers.
  set(tested_on_cpu bag/sum/float csr/max/float gather/-/float)
elseif(STREW_TEST_TOOLCHAIN) # These pass each kind of argument on a GPU, and call each other verb on the CPU.
  set(unusual weighted_bag/sum/quantized4 csr_backward/argmax/half softmax_backward/-/double
    tables_rowwise/mean/half)
  set(tested_on_cuda ${default_run} ${unusual})
  set(other_verbs ${unusual} csr/fuse/double weighted_scatter/sum/double dot/-/bfloat16 softmax_csr/-/double
    log_softmax/-/double log_softmax_backward/-/double bag_backward/mean/float weighted_scatter_backward/sum/float
    index_add/-/float index_put/-/float message_graph_backward/mean/float attention/-/float attention_backward/-/float
    tables/sum/quantized8 tables_adagrad/sum/float median/-/float top_k/-/float argsort/-/float
    scan_csr/sum/float order_free_csr/sum/float)
endif()

# The chosen patterns, with each named set spelled out.
foreach(device IN ITEMS cpu cuda)
  set(patterns_on_${device})
  foreach(entry IN LISTS STREW_BENCH_KERNELS)
    if(entry MATCHES "^(all|common|tested)$")
      set(entry ${${entry}_on_${device}})
    endif()
    list(APPEND patterns_on_${device} ${entry})
  endforeach()
endforeach()

# Adds the kernels that PATTERNS name to strew-bench, as an object library. HEADER defines `context`, and the first
# file includes FIRST_HEADER instead.
function(strew_add_bench_kernels target context extension)
  cmake_parse_arguments(PARSE_ARGV 3 arg "" "HEADER;FIRST_HEADER" PATTERNS)
  add_library(${target} OBJECT)
  target_link_libraries(${target} PRIVATE strew_bench_tool)
  target_link_libraries(strew-bench PRIVATE ${target})
  strew_enable_warnings(${target})
  list(LENGTH arg_PATTERNS count)
  list(JOIN arg_PATTERNS " " patterns)

  # Each file parses the headers again, so it gets some 20 kernels. A pattern with * is taken for 80.
  string(REGEX MATCHALL "[^ ]*[*][^ ]*" wide "${patterns}")
  list(LENGTH wide wide_count)
  math(EXPR last "(${count} + 80 * ${wide_count} - 1) / 20")
  if("*/*/*" IN_LIST wide OR last GREATER 15)
    set(last 15)
  endif()
  math(EXPR parts "${last} + 1")

  foreach(part RANGE ${last})
    set(header ${arg_HEADER})
    if(part EQUAL 0 AND arg_FIRST_HEADER)
      set(header ${arg_FIRST_HEADER})
    endif()
    set(file ${CMAKE_CURRENT_BINARY_DIR}/kernels/${target}_${part}.${extension})
    configure_file(${CMAKE_CURRENT_FUNCTION_LIST_DIR}/kernels.cpp.in ${file} @ONLY)
    target_sources(${target} PRIVATE ${file})
  endforeach()
endfunction()
