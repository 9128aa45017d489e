cmake_minimum_required(VERSION 3.25)
project(consumer LANGUAGES C)

find_package(strew_c 2 REQUIRED)
link_libraries(strew::c)
add_compile_options(-std=c99 -Wall -Wextra -Wpedantic -Werror)

add_executable(consumer main.c)
add_executable(example ../../../examples/c_interface.c)
add_custom_target(check
  COMMAND consumer
  COMMAND ${CMAKE_COMMAND} -D PROGRAM=$<TARGET_FILE:example> -D EXPECTED=${CMAKE_CURRENT_SOURCE_DIR}/example.txt
    -P ${CMAKE_CURRENT_SOURCE_DIR}/../../examples/prints.cmake
  DEPENDS consumer example)
