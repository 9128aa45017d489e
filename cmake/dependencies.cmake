# GoogleTest, Google Benchmark and CLI11: the installed ones where there are any, else a pinned release.
# MPI is optional.

include(FetchContent)

# A function, so that these settings reach the fetched projects alone.
function(strew_fetch name url sha256)
  set(CMAKE_COMPILE_WARNING_AS_ERROR OFF)
  set(CMAKE_EXPORT_COMPILE_COMMANDS OFF)
  set(CMAKE_POLICY_DEFAULT_CMP0077 NEW)
  set(BUILD_GMOCK OFF)
  set(INSTALL_GTEST OFF)
  set(BENCHMARK_ENABLE_INSTALL OFF)
  set(BENCHMARK_ENABLE_TESTING OFF)
  set(BENCHMARK_ENABLE_WERROR OFF)
  set(CLI11_INSTALL OFF)
  FetchContent_Declare(${name} URL ${url} URL_HASH SHA256=${sha256} SYSTEM)
  FetchContent_MakeAvailable(${name})
endfunction()

if(BUILD_TESTING)
  find_package(GTest 1.12 CONFIG QUIET)
  if(NOT GTest_FOUND)
    strew_fetch(googletest https://github.com/google/googletest/archive/refs/tags/v1.14.0.tar.gz
      8ad598c73ad796e0d8280b082cebd82a630d73e73cd3c70057938a6501bba5d7)
  endif()
endif()

if(STREW_BUILD_BENCH)
  find_package(benchmark 1.7 CONFIG QUIET)
  if(NOT benchmark_FOUND)
    strew_fetch(benchmark https://github.com/google/benchmark/archive/refs/tags/v1.8.3.tar.gz
      6bc180a57d23d4d9515519f92b0c83d61b05b5bab188961f36ac7b06b0d9e9ce)
  endif()
  find_package(CLI11 2.1 CONFIG QUIET)
  if(NOT CLI11_FOUND)
    strew_fetch(cli11 https://github.com/CLIUtils/CLI11/archive/refs/tags/v2.4.2.tar.gz
      f2d893a65c3b1324c50d4e682c0cdc021dd0477ae2c048544f39eed6654b699a)
  endif()
endif()

set(MPI_CXX_SKIP_MPICXX ON CACHE BOOL "Leave out MPI's obsolete C++ bindings")
find_package(MPI 3.0 QUIET COMPONENTS CXX)
