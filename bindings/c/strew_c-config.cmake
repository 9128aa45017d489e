include("${CMAKE_CURRENT_LIST_DIR}/strew_c-targets.cmake")
