include(CMakeFindDependencyMacro)
find_dependency(Threads)

include("${CMAKE_CURRENT_LIST_DIR}/strew-targets.cmake")
include("${CMAKE_CURRENT_LIST_DIR}/strew-compiled.cmake")
