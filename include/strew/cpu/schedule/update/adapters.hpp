// Kernel sets that pass on to others, for sums that leave empty groups alone.
#pragma once

#include <cmath>

#include "../kernel_interface.hpp"

namespace strew::detail::STREW_DETAIL_CPU {

/// Folds and merges as the inner kernels do.
class adapter {
 public:
  adapter(const adapter&) = delete;
  adapter& operator=(const adapter&) = delete;

  const kernel_set& kernels() const { return outer_; }

 protected:
  explicit adapter(const kernel_set& inner) : inner_(inner), outer_(inner) {
    outer_.call = this;
    outer_.fold_items = forward<&kernel_set::fold_items>;
    if (inner.fold_hub != nullptr) outer_.fold_hub = forward<&kernel_set::fold_hub>;
    outer_.clear = forward<&kernel_set::clear>;
    outer_.merge = forward<&kernel_set::merge>;
    outer_.finish_empty = [](const void* /*call*/, const destination& /*to*/, int64_t /*first*/, int64_t /*last*/) {};
    outer_.dense_outputs = 0;
  }

  template <class Derived>
  static const Derived& self(const void* erased) {
    return static_cast<const Derived&>(*static_cast<const adapter*>(erased));
  }

  const kernel_set& inner_;
  kernel_set outer_;

 private:
  template <auto Kernel, class Result, class... Args>
  static Result forward(const void* erased, Args... args) {
    const kernel_set& inner = self<adapter>(erased).inner_;
    return (inner.*Kernel)(inner.call, args...);
  }
};

/// Writes the result of group g to row rows[g] of its line.
class redirection : public adapter {
 public:
  redirection(const kernel_set& inner, const int64_t* rows, const addressing& lines)
      : adapter(inner), rows_(rows), lines_(lines) {
    outer_.finish = finish;
    outer_.states_are_results = false;
  }

 private:
  static void finish(const void* erased, const destination& to, const result_list& results, const state_table& table) {
    const auto& all = self<redirection>(erased);
    const int64_t* line = all.rows_ + all.lines_.offset(to.batch);
    int64_t rows[tuning::block];
    for (int64_t k = 0; k < results.size; ++k) rows[k] = line[to.first_group + results.groups[k]];
    all.inner_.finish(all.inner_.call, {to.batch}, {results.slots, rows, results.counts, results.size}, table);
  }

  const int64_t* rows_;
  addressing lines_;
};

/// Spares a table of one column its counts, which halves it. Sums start at -0, and one that is still there would not
/// change out, whether it has items or not.
template <class T>
class uncounted_sums : public adapter {
 public:
  explicit uncounted_sums(const kernel_set& inner) : adapter(inner) {
    outer_.clear = clear;
    outer_.finish = finish;
    outer_.rules.include_self = outer_.rules.keep_empty = false;
    outer_.finishes_any_group = true;
  }

 private:
  static void clear(const void* /*erased*/, const state_table& table, const int64_t* slots, int64_t size,
                    int64_t /*table_size*/) {
    for (int64_t k = 0; k < size; ++k) *table.row<T>(slots[k]) = static_cast<T>(-0.0);
  }

  static void finish(const void* erased, const destination& to, const result_list& results, const state_table& table) {
    int64_t slots[tuning::block];
    int64_t groups[tuning::block];
    int64_t size = 0;
    for (int64_t k = 0; k < results.size; ++k) {
      const T total = *table.row<T>(slots[size] = results.slots[k]);
      groups[size] = results.groups[k];
      size += total != 0 || (std::is_floating_point_v<T> && !std::signbit(total)) ? 1 : 0;
    }
    const kernel_set& inner = self<uncounted_sums>(erased).inner_;
    inner.finish(inner.call, to, {slots, groups, results.counts, size}, table);
  }
};

}  // namespace strew::detail::STREW_DETAIL_CPU
