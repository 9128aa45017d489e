# strew::compiled: strew::strew, with all that does not depend on the user's types built once. The project that links
# it builds it, with that project's own compiler and flags, so an installation holds no binary.

# A project of C and CUDA alone could not build the library, and CMake would refuse the target even if nothing linked it.
if(NOT CMAKE_CXX_COMPILER_LOADED)
  return()
endif()

if(NOT TARGET strew_compiled)
  add_library(strew_compiled STATIC EXCLUDE_FROM_ALL ${CMAKE_CURRENT_LIST_DIR}/strew.cpp)
  add_library(strew::compiled ALIAS strew_compiled)
  target_compile_definitions(strew_compiled PUBLIC STREW_SEPARATE_COMPILATION)
  target_link_libraries(strew_compiled PUBLIC strew::strew)
  # Its symbols are hidden, so that each shared library calls its own copy, and so has its own threads.
  set_target_properties(strew_compiled PROPERTIES POSITION_INDEPENDENT_CODE ON CXX_VISIBILITY_PRESET hidden)
  # It is optimised even where the project is not, unless that chooses a level itself or sets STREW_DEBUG_COMPILED.
  if(NOT STREW_DEBUG_COMPILED AND NOT CMAKE_PROJECT_NAME STREQUAL "strew" AND NOT MSVC
      AND NOT " ${CMAKE_CXX_FLAGS} ${CMAKE_CXX_FLAGS_DEBUG}" MATCHES " -O")
    target_compile_options(strew_compiled PRIVATE
      "$<$<AND:$<CXX_COMPILER_ID:GNU,Clang,AppleClang>,$<OR:$<CONFIG:Debug>,$<STREQUAL:$<CONFIG>,>>>:-O2>")
  endif()
endif()

# strew::cuda_compiled: strew::cuda and strew::compiled, with the CUDA back end's untyped kernels and host code built once.
#
# A project may enable the CUDA language and choose its architectures after this file has run. So the library behind the
# target is added only at the end of the nearest directory that has the language. If there is none, CUDA files get the
# headers alone.

function(strew_add_cuda_library)
  if(TARGET strew_cuda_library)
    return()
  elseif(NOT CMAKE_CUDA_COMPILER_LOADED)
    get_directory_property(parent PARENT_DIRECTORY)
    if(parent)
      cmake_language(DEFER DIRECTORY ${parent} CALL strew_add_cuda_library)
    endif()
    return()
  endif()

  add_library(strew_cuda_library STATIC EXCLUDE_FROM_ALL ${CMAKE_CURRENT_FUNCTION_LIST_DIR}/strew.cu)
  target_compile_definitions(strew_cuda_library PUBLIC STREW_CUDA_SEPARATE_COMPILATION)
  target_compile_features(strew_cuda_library PRIVATE cuda_std_17)
  target_link_libraries(strew_cuda_library PRIVATE strew_compiled)
  set_target_properties(strew_cuda_library PROPERTIES POSITION_INDEPENDENT_CODE ON)
  if(NOT CMAKE_CUDA_ARCHITECTURES) # The project passes -arch among its flags.
    set_target_properties(strew_cuda_library PROPERTIES CUDA_ARCHITECTURES OFF)
  endif()
  set_property(TARGET strew_cuda_compiled APPEND PROPERTY INTERFACE_LINK_LIBRARIES strew_cuda_library)
endfunction()

if(NOT TARGET strew_cuda_compiled)
  add_library(strew_cuda_compiled INTERFACE)
  add_library(strew::cuda_compiled ALIAS strew_cuda_compiled)
  target_link_libraries(strew_cuda_compiled INTERFACE strew::cuda strew::compiled)
endif()

# The first directory to try is that of the project's find_package or add_subdirectory.
function(strew_defer_cuda_library)
  set(directory ${CMAKE_CURRENT_SOURCE_DIR})
  if(directory STREQUAL "${strew_SOURCE_DIR}" AND NOT PROJECT_IS_TOP_LEVEL)
    get_directory_property(directory PARENT_DIRECTORY)
  endif()
  cmake_language(DEFER DIRECTORY ${directory} CALL strew_add_cuda_library)
endfunction()
strew_defer_cuda_library()
