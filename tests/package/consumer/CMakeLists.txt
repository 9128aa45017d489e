# A user's project, which also checks that strew is a good guest in it.
cmake_minimum_required(VERSION 3.25)
project(consumer LANGUAGES CXX)

include(CTest) # Turns on a BUILD_TESTING that is not meant for strew.
include(FetchContent)
set(CMAKE_CXX_STANDARD 11) # The target must raise it.

add_executable(consumer main.cpp)
add_test(NAME consumer COMMAND consumer)

# The same program with the library compiled apart. consume.cmake builds it second.
add_executable(compiled_consumer EXCLUDE_FROM_ALL main.cpp)
add_test(NAME compiled_consumer COMMAND compiled_consumer)

if(WAY STREQUAL "copied_headers")
  include_directories(${LOCATION})
  set_target_properties(consumer compiled_consumer PROPERTIES CXX_STANDARD 17)
  target_sources(compiled_consumer PRIVATE strew.cpp)
  target_compile_definitions(compiled_consumer PRIVATE STREW_SEPARATE_COMPILATION)
  return()
endif()

function(snapshot_cache result)
  get_cmake_property(names CACHE_VARIABLES)
  list(FILTER names EXCLUDE REGEX "^(strew_|STREW_|FETCHCONTENT_|GIT_)|PTHREAD|Threads")
  foreach(name IN LISTS names)
    list(APPEND entries "${name}=$CACHE{${name}}")
  endforeach()
  set(${result} "${entries}" PARENT_SCOPE)
endfunction()

function(expect_property scope name property expected)
  get_property(actual ${scope} "${name}" PROPERTY ${property})
  if(NOT "${actual}" STREQUAL "${expected}")
    message(SEND_ERROR "${property} of ${name} is '${actual}' instead of '${expected}'")
  endif()
endfunction()

snapshot_cache(before)
if(WAY STREQUAL "find_package")
  find_package(strew 99 QUIET PATHS ${LOCATION} NO_DEFAULT_PATH)
  if(strew_FOUND)
    message(FATAL_ERROR "strew claims to suit version 99")
  endif()
  block()
    set(CMAKE_SIZEOF_VOID_P 2) # Headers suit any architecture.
    find_package(strew 0.1 REQUIRED PATHS ${LOCATION} NO_DEFAULT_PATH)
  endblock()
elseif(WAY STREQUAL "add_subdirectory")
  add_subdirectory(${LOCATION} strew)
else()
  FetchContent_Declare(strew GIT_REPOSITORY ${LOCATION} GIT_TAG release)
  FetchContent_MakeAvailable(strew)
endif()

snapshot_cache(changes)
list(REMOVE_ITEM changes ${before})
if(changes)
  message(SEND_ERROR "strew changed the cache: ${changes}")
endif()
if(NOT WAY STREQUAL "find_package")
  expect_property(DIRECTORY ${strew_SOURCE_DIR} BUILDSYSTEM_TARGETS "strew;strew_cuda;strew_compiled;strew_cuda_compiled")
  expect_property(DIRECTORY ${strew_SOURCE_DIR} SUBDIRECTORIES "")
endif()
expect_property(TARGET strew::strew INTERFACE_LINK_LIBRARIES Threads::Threads)
foreach(target IN ITEMS strew::strew strew::cuda)
  foreach(flags IN ITEMS COMPILE_DEFINITIONS COMPILE_OPTIONS LINK_OPTIONS)
    expect_property(TARGET ${target} INTERFACE_${flags} "")
  endforeach()
endforeach()

target_link_libraries(consumer PRIVATE strew::strew)
target_link_libraries(compiled_consumer PRIVATE strew::compiled)

# The same again as a shared library, whose exports consume.cmake reads.
add_library(compiled_plugin MODULE EXCLUDE_FROM_ALL main.cpp)
set_target_properties(compiled_plugin PROPERTIES CXX_VISIBILITY_PRESET hidden)
target_link_libraries(compiled_plugin PRIVATE strew::compiled)
