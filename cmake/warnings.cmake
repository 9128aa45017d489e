# The warnings that strew promises never to trigger. CMAKE_COMPILE_WARNING_AS_ERROR makes them errors.

set(STREW_WARNINGS -Wall -Wextra -Wpedantic -Wconversion -Wshadow)

# Turns them on for one of the project's own targets.
function(strew_enable_warnings target)
  # The host code that nvcc generates is full of line directives that -Wpedantic rejects.
  set(host_warnings ${STREW_WARNINGS})
  list(REMOVE_ITEM host_warnings -Wpedantic)
  list(TRANSFORM host_warnings PREPEND -Xcompiler=)
  if(NOT MSVC)
    target_compile_options(${target} PRIVATE
      "$<$<COMPILE_LANGUAGE:CXX>:${STREW_WARNINGS}>"
      "$<$<COMPILE_LANG_AND_ID:CUDA,NVIDIA>:${host_warnings}>")
  endif()
endfunction()
