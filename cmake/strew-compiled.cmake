# strew::compiled: strew::strew, with all that does not depend on the user's types built once. The project that links
# it builds it, with that project's own compiler and flags, so an installation holds no binary.

if(NOT TARGET strew_compiled)
  add_library(strew_compiled STATIC EXCLUDE_FROM_ALL ${CMAKE_CURRENT_LIST_DIR}/strew.cpp)
  add_library(strew::compiled ALIAS strew_compiled)
  target_compile_definitions(strew_compiled PUBLIC STREW_SEPARATE_COMPILATION)
  target_link_libraries(strew_compiled PUBLIC strew::strew)
  set_target_properties(strew_compiled PROPERTIES POSITION_INDEPENDENT_CODE ON)
endif()
