# One call costs under 5 s with g++ -O2, on a machine that compiles yardstick.cpp in 3.3 s. A slower machine gets more
# in proportion. There are three tries, since other work on the machine can only add to the time.

include(${CMAKE_CURRENT_LIST_DIR}/../support/cpu_time.cmake)
set(compile ${COMPILE} -O2 -c)
set(name ${REDUCER}_${GROUPS})

foreach(attempt RANGE 1 3)
  strew_cpu_times(one_call yardstick
    FIRST ${compile} -DREDUCER=${REDUCER} -DGROUPS=${GROUPS} ${CMAKE_CURRENT_LIST_DIR}/one_call.cpp -o one_call_${name}.o
    SECOND ${compile} ${CMAKE_CURRENT_LIST_DIR}/yardstick.cpp -o yardstick_${name}.o)
  set(limit 5000)
  if(one_call GREATER_EQUAL limit)
    math(EXPR limit "${limit} * ${yardstick} / 3300")
  endif()
  message("${one_call} ms of ${limit}")
  if(one_call LESS limit)
    return()
  endif()
endforeach()
message(FATAL_ERROR "one call takes too long to compile")
