set(verbs scatter_sum scatter_mean scatter_max scatter_argmax scatter_stddev scatter_softmax argmax_backward index_add
  index_put gather coo_sum csr_sum csr_mean csr_max csr_softmax gather_csr bag dot)
foreach(verb IN LISTS verbs)
  file(CONFIGURE OUTPUT ${verb}.cpp CONTENT [[
#include "strew_calls.hpp"
template void sweep::run_strew<sweep::verb::@verb@>(sweep::workload&, bool);
]] @ONLY)
  list(APPEND calls ${CMAKE_CURRENT_BINARY_DIR}/${verb}.cpp)
endforeach()

# Its kernels take minutes to compile, so it is built only on request.
add_executable(strew-sweep EXCLUDE_FROM_ALL contest.cpp draw.cpp lazy.cpp loops.cpp main.cpp workload.cpp ${calls})
target_include_directories(strew-sweep PRIVATE . ..)
target_link_libraries(strew-sweep PRIVATE strew::compiled benchmark::benchmark CLI11::CLI11)
set_source_files_properties(main.cpp PROPERTIES COMPILE_OPTIONS -O0) # Optimising CLI11 is slow, and gains nothing.
strew_enable_warnings(strew-sweep)
