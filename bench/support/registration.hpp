// Registers a benchmark whose name and body are known only at run time.
#pragma once

#include <benchmark/benchmark.h>

#include <functional>
#include <string>

namespace strew::bench {

using benchmark_body = std::function<void(benchmark::State&)>;

/// Google Benchmark owns the result.
inline benchmark::internal::Benchmark* register_benchmark(const std::string& name, const benchmark_body& body) {
#if defined(__clang_analyzer__)
  // Hides the allocation. The analyzer assumes that no function of a system header takes ownership, and sees a leak.
  extern benchmark::internal::Benchmark* register_out_of_sight(const std::string&, const benchmark_body&);
  return register_out_of_sight(name, body);
#else
  return benchmark::RegisterBenchmark(name.c_str(), body);
#endif
}

}  // namespace strew::bench
