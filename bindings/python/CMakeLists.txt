# The wheel's library: the C interface, with the kernels that strew_torch/_catalog.py lists. pip runs this.
cmake_minimum_required(VERSION 3.25)
project(strew_torch LANGUAGES CXX)

set(package ${PROJECT_SOURCE_DIR}/strew_torch)
find_package(Python REQUIRED COMPONENTS Interpreter)
execute_process(COMMAND ${Python_EXECUTABLE} ${package}/_catalog.py OUTPUT_VARIABLE kernels COMMAND_ERROR_IS_FATAL ANY)
set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${package}/_catalog.py)

# An sdist has strew's headers, but not its CMake project.
find_package(Threads REQUIRED)
add_library(strew::strew INTERFACE IMPORTED)
target_include_directories(strew::strew INTERFACE ${package}/include)
target_compile_features(strew::strew INTERFACE cxx_std_17)
target_link_libraries(strew::strew INTERFACE Threads::Threads)
set(CMAKE_NO_SYSTEM_FROM_IMPORTED ON)

# With OpenMP, kernels run on torch's threads instead of competing with them.
find_package(OpenMP COMPONENTS CXX)
option(STREW_C_OPENMP "Run on OpenMP's threads, and not on strew's own" ${OpenMP_FOUND})

include(${package}/c/library.cmake)
strew_add_c_library(strew_c ${kernels})
# Neighbours in the list share the parsing of the headers, and many templates.
set_target_properties(strew_c PROPERTIES UNITY_BUILD ON UNITY_BUILD_BATCH_SIZE 8 SUFFIX .so)

list(JOIN kernels "\n" lines)
file(WRITE ${PROJECT_BINARY_DIR}/kernels.txt "${lines}\n")
install(TARGETS strew_c LIBRARY DESTINATION strew_torch)
install(FILES ${PROJECT_BINARY_DIR}/kernels.txt DESTINATION strew_torch)
