# Each combination of operation, reducer and type is a kernel that takes seconds to compile, on each device. So a build
# chooses its kernels, and spreads them over translation units.

if(BUILD_TESTING)
  set(default tested)
else()
  set(default all)
endif()
set(STREW_BENCH_KERNELS ${default} CACHE STRING
  "What strew-bench can time: all, tested, or a list of OPERATION/REDUCER/TYPE, with * for any and - for no reducer")

set(default_run gather/-/float)
foreach(operation IN ITEMS scatter coo csr plan)
  list(APPEND default_run ${operation}/sum/float ${operation}/mean/float ${operation}/max/float ${operation}/argmax/float)
endforeach()

# The library has its own tests. These pass each kind of argument on a GPU, and call each verb on the CPU.
set(tested_on_cuda ${default_run} weighted_bag/sum/quantized4 csr_backward/argmax/half softmax_backward/-/double)
set(tested_on_cpu ${tested_on_cuda}
  csr/fuse/double bag/sum/float weighted_scatter/sum/double dot/-/bfloat16 softmax_csr/-/double log_softmax/-/double
  log_softmax_backward/-/double bag_backward/mean/float weighted_scatter_backward/sum/float index_add/-/float
  index_put/-/float)

# Adds the kernels for `context`, which HEADER defines, to strew-bench. The first file includes FIRST_HEADER instead.
function(strew_add_bench_kernels context extension)
  cmake_parse_arguments(PARSE_ARGV 2 arg "" "HEADER;FIRST_HEADER" TESTED)
  set(patterns ${STREW_BENCH_KERNELS})
  set(parts 24)
  if(patterns STREQUAL "all")
    set(patterns */*/*)
  elseif(patterns STREQUAL "tested")
    set(patterns ${arg_TESTED})
    set(parts 1)
    if(STREW_SANITIZE) # The tests that run under the sanitizers are those of the command line.
      set(patterns bag/sum/float csr/max/float gather/-/float)
    endif()
  elseif(NOT patterns MATCHES "[*]")
    list(LENGTH patterns count)
    math(EXPR parts "(${count} + 7) / 8")
  endif()
  list(JOIN patterns " " patterns)

  math(EXPR last "${parts} - 1")
  foreach(part RANGE ${last})
    set(header ${arg_HEADER})
    if(part EQUAL 0 AND arg_FIRST_HEADER)
      set(header ${arg_FIRST_HEADER})
    endif()
    set(file ${CMAKE_CURRENT_BINARY_DIR}/kernels/${part}.${extension})
    configure_file(${CMAKE_CURRENT_FUNCTION_LIST_DIR}/kernels.cpp.in ${file} @ONLY)
    target_sources(strew-bench PRIVATE ${file})
  endforeach()
endfunction()
