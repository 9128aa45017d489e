# OBJECT makes parallel calls. The only variables that the library has in it are the pool, the ledger of its
# helpers, the number of cores, the facts of the processor, and the watcher of kernel variants.

execute_process(COMMAND ${NM} --demangle --format=sysv ${OBJECT} OUTPUT_VARIABLE table COMMAND_ERROR_IS_FATAL ANY)
string(REGEX REPLACE "[][;]" " " table "${table}") # CMake's lists trip over these.
string(REGEX MATCHALL "[^\n]+" variables "${table}")
list(FILTER variables INCLUDE REGEX "\\|\\.t?(bss|data)[^|]*$")
list(FILTER variables EXCLUDE REGEX "\\|\\.data\\.rel\\.ro")
list(FILTER variables INCLUDE REGEX "strew::")

if(NOT variables MATCHES "thread_pool")
  message(FATAL_ERROR "the search did not even find the thread pool")
endif()
list(FILTER variables EXCLUDE REGEX "::(seq|par) *\\|") # These are constexpr, wherever GCC puts them.
list(FILTER variables EXCLUDE REGEX "thread_pool::|ledger_of_helpers|hardware_threads|known_processor|current_variant_watcher")
if(variables)
  list(JOIN variables "\n" variables)
  message(FATAL_ERROR "strew has other global state:\n${variables}")
endif()
