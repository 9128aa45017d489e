// Tables of kernel variants, in which the first row that suits a call wins.
//
// A row has two conditions. One on the types says whether its kernel is compiled, and one on the shapes whether it is
// run. The last row of a table serves every call.
#pragma once

#include <atomic>
#include <initializer_list>

#include "target.hpp"

namespace strew::detail::STREW_DETAIL_UNTYPED {

template <class Kernel>
struct variant {
  const char* name;
  bool suits;
  Kernel kernel;  // Null if it is not compiled for these types
};

/// Is told the name of each row that a call is about to take. It skips that row, unless it is the last, by returning
/// false. Benchmarks use it to print a case's kernels, and to measure what a row gains over those below it.
using variant_watcher = bool (*)(const char* name);

inline std::atomic<variant_watcher> current_variant_watcher{nullptr};

inline void watch_variants(variant_watcher watcher) { current_variant_watcher.store(watcher); }

template <class Kernel>
STREW_DETAIL_NOINLINE Kernel first_match(std::initializer_list<variant<Kernel>> table) {
  const variant_watcher watcher = current_variant_watcher.load(std::memory_order_relaxed);
  for (const variant<Kernel>& row : table) {
    if (row.suits && row.kernel != nullptr && (watcher == nullptr || watcher(row.name))) return row.kernel;
  }
  return (table.end() - 1)->kernel;
}

/// The entry point of a kernel as an instruction set compiles it, or null unless `IsCompiled`.
template <bool IsCompiled, class Isa, class Kernel, class Function>
inline constexpr Function entry_if = nullptr;

template <class Isa, class Kernel, class Result, class... Args>
inline constexpr Result (*entry_if<true, Isa, Kernel, Result (*)(Args...)>)(Args...) =
    &Isa::template run<Kernel, Result, Args...>;

}  // namespace strew::detail::STREW_DETAIL_UNTYPED
