strew_add_test(bench_test PREFIX bench.
  SOURCES arguments_test.cpp bags_test.cpp check_test.cpp command_line_test.cpp edge_list_test.cpp
          generate_test.cpp matrix_market_test.cpp npy_test.cpp suite_test.cpp text_file_test.cpp
  LIBRARIES strew_bench_tool)
strew_compile_together(bench_test)

strew_add_test(bench_data_test PREFIX bench. LABEL data SOURCES data_test.cpp LIBRARIES strew_bench_support)
target_compile_definitions(bench_data_test PRIVATE STREW_DATA_DIR="${STREW_DATA_DIR}")

foreach(target bench_test bench_data_test)
  target_compile_definitions(${target} PRIVATE STREW_BENCH_PROGRAM="$<TARGET_FILE:strew-bench>")
  add_dependencies(${target} strew-bench)
endforeach()

if(TARGET strew_bench_other_kernels)
  target_compile_definitions(bench_test PRIVATE STREW_BENCH_HAS_EVERY_VERB)
endif()

# The reader as a machine without zlib builds it.
set(support ${PROJECT_SOURCE_DIR}/bench/support)
strew_add_test(bench_no_zlib_test PREFIX bench.no_zlib.
  SOURCES text_file_test.cpp ${support}/fields.cpp ${support}/memory.cpp ${support}/text_file.cpp)
target_include_directories(bench_no_zlib_test PRIVATE ${PROJECT_SOURCE_DIR}/bench)

if(TARGET strew_bench_cuda)
  strew_add_test(bench_cuda_test PREFIX bench. LABEL cuda SOURCES cuda_test.cpp LIBRARIES strew_bench_support)
  target_compile_definitions(bench_cuda_test PRIVATE STREW_BENCH_PROGRAM="$<TARGET_FILE:strew-bench>")
  add_dependencies(bench_cuda_test strew-bench)

  # For LD_PRELOAD under a simulator. It takes the runtime from the program.
  get_target_property(definitions strew_bench_cuda COMPILE_DEFINITIONS)
  if(STREW_BENCH_HAS_CUSPARSE IN_LIST definitions)
    target_compile_definitions(bench_cuda_test PRIVATE STREW_BENCH_HAS_CUSPARSE)
    add_library(fake_cusparse MODULE fake_cusparse.cpp)
    target_include_directories(fake_cusparse SYSTEM PRIVATE ${CMAKE_CUDA_TOOLKIT_INCLUDE_DIRECTORIES})
    strew_enable_warnings(fake_cusparse)
    add_dependencies(bench_cuda_test fake_cusparse)
  endif()
endif()

# The parts of bench/gpu_report and bench/compare.py that need neither a device nor torch.
find_package(Python3 3.10 QUIET COMPONENTS Interpreter)
if(Python3_FOUND AND NOT STREW_SANITIZE)
  foreach(tool IN ITEMS gpu_report comparison)
    add_test(NAME bench.${tool}
      COMMAND ${Python3_EXECUTABLE} -B -m unittest discover --start-directory ${CMAKE_CURRENT_SOURCE_DIR}/${tool})
    set_tests_properties(bench.${tool} PROPERTIES ENVIRONMENT PYTHONPATH=${PROJECT_SOURCE_DIR}/bench)
  endforeach()
endif()
