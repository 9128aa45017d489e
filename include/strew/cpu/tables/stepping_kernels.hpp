// Kernels that hand the sums of runs to an optimiser, a tile of rows at a time, and store them nowhere else.
#pragma once

#include "../schedule/forwarding_kernels.hpp"
#include "../schedule/sorted/sections.hpp"

namespace strew::detail::STREW_DETAIL_UNTYPED {

/// The inner kernels write rows without gaps to a staging buffer. They get only groups that have items, which so are
/// consecutive.
class stepping_kernels final : public forwarding_kernels {
 public:
  /// step(groups, sums) gets a row of `sum_bytes` for each of some groups.
  stepping_kernels(const reduction_kernels& inner, int64_t sum_bytes,
                   function_ref<void(interval, const std::byte*)> step)
      : forwarding_kernels(inner), sum_bytes_(sum_bytes), step_(step) {}

  /// The size of a slot. Sums that are too wide for a tile are staged behind the states.
  static int64_t slot_bytes(int64_t width, int64_t state_bytes) {
    const int64_t states = most_row_bytes(width, state_bytes);
    return states <= tuning::step_tile_bytes ? states : capped_product(states, 2);
  }

  void fold_runs(const destination& to, const run_list& runs, const state_table& table) const override {
    if (!runs.finishes()) return inner_.fold_runs(to, runs, table);
    in_tiles(to, runs.groups[0], runs.size, table, [&](const destination& tile, interval part) {
      inner_.fold_runs(
          tile, run_list::into_results(runs.bounds + part.first, part.size(), consecutive_slots(), runs.order), table);
    });
  }

  /// Only for the one slot of a long group.
  void finish(const destination& to, const result_list& results, const state_table& table) const override {
    in_tiles(to, results.groups[0], 1, table, [&](const destination& tile, interval /*part*/) {
      inner_.finish(tile, {results.slots, consecutive_slots(), results.counts, 1}, table);
    });
  }

 private:
  template <class Sum>
  void in_tiles(const destination& to, int64_t first_group, int64_t size, const state_table& table,
                const Sum& sum) const {
    alignas(cache_line) std::byte buffer[tuning::step_tile_bytes];
    const int64_t fitting = tuning::step_tile_bytes / sum_bytes_;
    std::byte* const sums = fitting > 0 ? buffer : table.states + table.pitch / 2;
    const int64_t base = to.first_group + first_group;
    for (interval part{0, 0}; part.last != size;) {
      part = {part.last, least(part.last + greatest<int64_t>(fitting, 1), size)};
      sum(destination{to.batch, &sums, 0}, part);
      step_({base + part.first, base + part.last}, sums);
    }
  }

  int64_t sum_bytes_;
  function_ref<void(interval, const std::byte*)> step_;
};

}  // namespace strew::detail::STREW_DETAIL_UNTYPED
