# LIBRARY must keep its kernels, and what launches them, to itself, and must share the state of the devices.

execute_process(COMMAND ${NM} --demangle --defined-only ${LIBRARY} OUTPUT_VARIABLE all COMMAND_ERROR_IS_FATAL ANY)
execute_process(COMMAND ${NM} --demangle --defined-only -D ${LIBRARY} OUTPUT_VARIABLE exported
  COMMAND_ERROR_IS_FATAL ANY)

foreach(name IN ITEMS ::launch< ::launch_erased ::write_merge_path< ::describe_fault< ::reduce_along_path<
    ::synchronize ::scratch_pool "(hidden|compiled_for)_sm_")
  if(NOT all MATCHES "${name}")
    message(FATAL_ERROR "the library has no ${name}, so this test is out of date")
  elseif(exported MATCHES "[^\n]*${name}[^\n]*")
    message(FATAL_ERROR "the library exports ${CMAKE_MATCH_0}")
  endif()
endforeach()

if(NOT exported MATCHES "strew::detail::gpu::all_devices")
  message(FATAL_ERROR "the library would keep its faults to itself")
endif()
