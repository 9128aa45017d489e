// Spares the state table of a one-column update its counts, which halves it.
//
// Sums start at -0. One that is still there would not change out, whether it has items or not, and is not written.
#pragma once

#include "../../core/math.hpp"
#include "../schedule/forwarding_kernels.hpp"

namespace strew::detail::STREW_DETAIL_CPU {

template <class T>
class uncounted_sums final : public forwarding_kernels {
 public:
  explicit uncounted_sums(const reduction_kernels& inner) : forwarding_kernels(inner) {
    rules.include_self = rules.keep_empty = false;
    finishes_any_group = true;
  }

  void clear(const state_table& table, const int64_t* slots, int64_t size, int64_t /*table_size*/) const override {
    for (int64_t k = 0; k < size; ++k) *table.row<T>(slots[k]) = static_cast<T>(-0.0);
  }

  void finish(const destination& to, const result_list& results, const state_table& table) const override {
    int64_t slots[tuning::block];
    int64_t groups[tuning::block];
    int64_t size = 0;
    for (int64_t k = 0; k < results.size; ++k) {
      const T total = *table.row<T>(slots[size] = results.slots[k]);
      groups[size] = results.groups[k];
      size += has_changed(total) ? 1 : 0;
    }
    inner_.finish(to, {slots, groups, results.counts, size}, table);
  }

 private:
  /// Compares bits where it can, which takes no branch.
  static bool has_changed(T total) {
    if constexpr (std::is_floating_point_v<T> && sizeof(T) <= sizeof(uint64_t)) {
      return bit_cast<wrapping_t<T>>(total) != wrapping_t<T>{1} << (8 * sizeof(T) - 1);
    } else {
      return total != 0 || (std::is_floating_point_v<T> && !math::signbit(total));
    }
  }
};

}  // namespace strew::detail::STREW_DETAIL_CPU
