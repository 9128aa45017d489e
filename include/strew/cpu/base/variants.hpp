// Tables of kernel variants, in which the first row that suits a call wins.
//
// A row has two conditions. One on the types says whether its kernel is compiled, and one on the shapes whether it is
// run. The last row of a table serves every call. Tables are constants, so that they cost a call's types no code.
#pragma once

#include <atomic>
#include <cstdint>

#include "processor.hpp"

namespace strew::detail {
namespace STREW_DETAIL_UNTYPED {

/// What a row can ask of a call at run time, besides its width.
enum call_trait : unsigned {
  adjacent_columns = 1U << 0,  // In the items and in all outputs
  on_avx2 = 1U << 1,
  on_avx512 = 1U << 2,
  one_column = 1U << 3,   // Under any strides
  unpermuted = 1U << 4,   // No plan reorders the items
  uncached = 1U << 5,     // The items are too many for the caches
  many_passes = 1U << 6,  // A row is no single block of vectors
  many_items = 1U << 7,   // Their positions do not fit in 32 bits
};

struct call_shape {
  int64_t width;
  unsigned traits;
};

/// Suits the calls whose width is in a range, and that have all of some traits.
struct condition {
  int64_t least_width = 0;
  int64_t most_width = INT64_MAX;
  unsigned traits = 0;

  constexpr condition operator&(unsigned more) const { return {least_width, most_width, traits | more}; }

  bool suits(const call_shape& call) const {
    return call.width >= least_width && call.width <= most_width && (traits & ~call.traits) == 0;
  }
};

inline constexpr condition any_call{};

// Conditions on the number of adjacent columns.
constexpr condition width_is(int64_t width) { return {width, width, width > 1 ? adjacent_columns : 0U}; }
constexpr condition width_in(int64_t least, int64_t most) { return {least, most, adjacent_columns}; }
constexpr condition width_from(int64_t width) { return {width, INT64_MAX, adjacent_columns}; }

template <class Kernel>
struct variant {
  const char* name;
  condition when;
  Kernel kernel;  // Null if it is not compiled for these types
};

/// Is told the name of each row that a call is about to take. It skips that row, unless it is the last, by returning
/// false. Benchmarks use it to print a case's kernels, and to measure what a row gains over those below it.
using variant_watcher = bool (*)(const char* name);

inline std::atomic<variant_watcher> current_variant_watcher{nullptr};

inline void watch_variants(variant_watcher watcher) { current_variant_watcher.store(watcher); }

template <class Kernel>
STREW_DETAIL_NOINLINE Kernel first_match(const variant<Kernel>* table, size_t rows, const call_shape& call) {
  const variant_watcher watcher = current_variant_watcher.load(std::memory_order_relaxed);
  for (const variant<Kernel>* row = table; row != table + rows; ++row) {
    if (row->kernel != nullptr && row->when.suits(call) && (watcher == nullptr || watcher(row->name)))
      return row->kernel;
  }
  return table[rows - 1].kernel;
}

}  // namespace STREW_DETAIL_UNTYPED

namespace STREW_DETAIL_CPU {

/// The first match in `Table::rows`. The instruction sets that this file uses are added to the call's traits.
template <class Table>
auto select_from(call_shape call) {
  call.traits |= (uses_avx2() ? on_avx2 : 0U) | (uses_avx512() ? on_avx512 : 0U);
  // NOLINTNEXTLINE(bugprone-sizeof-expression): nvcc does not work out the array's bound for std::size.
  return first_match(Table::rows, sizeof Table::rows / sizeof *Table::rows, call);
}

/// The entry point of a kernel as an instruction set compiles it, or null unless `IsCompiled`.
template <bool IsCompiled, class Isa, class Kernel, class Function>
inline constexpr Function entry_if = nullptr;

template <class Isa, class Kernel, class Result, class... Args>
inline constexpr Result (*entry_if<true, Isa, Kernel, Result (*)(Args...)>)(Args...) =
    &Isa::template run<Kernel, Result, Args...>;

}  // namespace STREW_DETAIL_CPU
}  // namespace strew::detail
