function(run)
  execute_process(COMMAND ${ARGV} WORKING_DIRECTORY ${WORK_DIR} COMMAND_ECHO STDOUT COMMAND_ERROR_IS_FATAL ANY)
endfunction()

file(REMOVE_RECURSE ${WORK_DIR})
file(MAKE_DIRECTORY ${WORK_DIR})

# Unoptimised plain loops are the quickest to compile.
run(${CMAKE_COMMAND} -S ${SOURCE_DIR}/bindings/c -B library -G ${GENERATOR} -D CMAKE_CXX_COMPILER=${CXX}
  -D CMAKE_CXX_FLAGS=-DSTREW_NO_SIMD -D STREW_C_OPENMP=OFF -D STREW_C_KERNELS=reduce-stored-float32-int64-sum)
run(${CMAKE_COMMAND} --build library)
run(${CMAKE_COMMAND} --install library --prefix ${WORK_DIR}/installed)
file(RENAME ${WORK_DIR}/installed ${WORK_DIR}/moved)
file(REMOVE_RECURSE ${WORK_DIR}/library)

run(${CMAKE_COMMAND} -S ${CMAKE_CURRENT_LIST_DIR}/consumer -B consumer -G ${GENERATOR}
  -D CMAKE_PREFIX_PATH=${WORK_DIR}/moved)
run(${CMAKE_COMMAND} --build consumer --target check)
