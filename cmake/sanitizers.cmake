# ASan and UBSan for the project's own targets.

option(STREW_SANITIZE "Build the tests with ASan and UBSan" OFF)

if(STREW_SANITIZE)
  # UBSan's checks of pointers and ASan's of scopes keep every inlined temporary in memory, which doubles the compile
  # time of the vector kernels. So only a target that adds STREW_ALL_SANITIZER_CHECKS has them.
  set(pointer_checks alignment,null,object-size,pointer-overflow,vptr)
  set(STREW_ALL_SANITIZER_CHECKS -fsanitize=${pointer_checks} -fsanitize-address-use-after-scope)

  set(sanitizers -fsanitize=address,undefined,float-cast-overflow -fno-sanitize-recover=all)
  add_compile_options(${sanitizers} -fno-sanitize=${pointer_checks} -fno-sanitize-address-use-after-scope
    $<$<CXX_COMPILER_ID:GNU>:--param=asan-instrumentation-with-call-threshold=0>)
  add_link_options(${sanitizers})
endif()
