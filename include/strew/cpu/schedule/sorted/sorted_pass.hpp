// Reduces one batch of sorted groups.
//
// Each task takes the runs between two cuts. A group of at most one piece is folded in registers and written at once. A
// longer one leaves a carry for each piece, and the carries are merged pairwise when all tasks are done. So a group's
// bits depend on its items and the shapes, and the work does not grow with the threads but for a binary search a task.
#pragma once

#include <atomic>

#include "../../ids/faults.hpp"
#include "../result_stream.hpp"
#include "carries.hpp"
#include "index_runs.hpp"
#include "offset_runs.hpp"
#include "tile_gatherer.hpp"

namespace strew::detail::STREW_DETAIL_UNTYPED {

template <class Runs>
class sorted_pass {
 public:
  sorted_pass(const reduction_job& work, const team& threads, arena& memory)
      : work_(work),
        kernels_(work.kernels),
        threads_(threads),
        uses_out_as_table_(std::is_same_v<Runs, index_runs> && work.folds_tiny_groups_into_out()),
        carries_(work, memory),
        piece_(carries_.piece_items()),
        table_size_(work.run_table_slots()),
        table_bytes_(round_to_cache_lines(table_size_ * kernels_.row_bytes)),
        worker_bytes_(table_bytes_ + work.staging_bytes()),
        cuts_(memory.take<cut>(threads.task_count() + 1)),
        worker_memory_(memory.take<std::byte>(capped_product(threads.size(), worker_bytes_))) {
    if (work.then != nullptr) gatherer_.emplace(work, divide_up(work.items(), piece_), threads.size());
  }

  static bool checks_first() { return false; }
  static bool scales_poorly() { return false; }

  bool run(const batch_index& batch, const id_line& ids) {
    const Runs runs(ids, work_.ids.grouped);
    if (!runs.ends_are_valid()) return false;
    if (runs.skips_items() && !work_.ids.is_trusted && !skipped_ends_are_valid(ids, runs)) return false;

    if (!place_cuts(runs)) return false;

    carries_.clear();
    std::atomic<bool> valid{true};
    std::atomic<bool> has_carries{false};
    threads_.for_each(threads_.task_count(), [&](int64_t k, int worker) {
      task mine(*this, batch, work_.ids.order_of(ids), cuts_[k], cuts_[k + 1], worker);
      if (!mine.run(runs)) valid = false;
      if (mine.has_carries) has_carries = true;
    });
    const auto row_of = [&](int64_t group, int64_t stretch) {
      return gatherer_ ? gatherer_->row_of_long_group(group, stretch) : group;
    };
    if (valid && has_carries) carries_.finish(threads_, batch, row_of);
    if (valid && gatherer_) gather_the_rest(batch, work_.ids.order_of(ids), has_carries);
    return valid;
  }

 private:
  class task {
   public:
    task(sorted_pass& pass, const batch_index& batch, const int64_t* order, const cut& from, const cut& to, int worker)
        : pass_(pass),
          batch_(batch),
          order_(order),
          from_(from),
          to_(to),
          worker_(worker),
          table_{pass.worker_memory_ + worker * pass.worker_bytes_, pass.kernels_.row_bytes, nullptr, 0},
          results_(pass.work_, batch, pass.uses_out_as_table_ ? nullptr : table_.states + pass.table_bytes_,
                   {from.group, to.group}) {}

    /// Returns false for bad ids.
    bool run(const Runs& runs) {
      const auto sink = [&](const run_block& block) { fold(block); };
      if constexpr (std::is_same_v<Runs, index_runs>) {
        if (pass_.uses_out_as_table_)
          return runs.scan_items(from_, to_, sink, [&](const item_list& items) { fold_into_out(items); }) && close();
      }
      return runs.scan(from_, to_, sink) && close();
    }

    bool has_carries = false;

   private:
    /// Whether another task has some of the group's items.
    bool is_shared(int64_t group) const { return (from_.inside && group == from_.group) || group == to_.group; }

    /// Folds short groups whole, as many at once as it can, and the others in pieces.
    void fold(const run_block& runs) {
      const auto is_short = [&](int64_t r) { return runs.bounds[r + 1] - runs.bounds[r] <= pass_.piece_; };
      const auto group = [&](int64_t r) { return runs.first_group + runs.groups[r]; };
      for (int64_t first = 0; first < runs.size;) {
        int64_t last = first;
        if (!is_shared(group(first))) {
          if (runs.longest <= pass_.piece_) last = runs.size;
          while (last < runs.size && is_short(last)) ++last;
          if (last > first && is_shared(group(last - 1))) --last;
        }
        if (last > first) {
          fold_whole(runs.bounds + first, runs.groups + first, runs.first_group, last - first);
        } else {
          fold_pieces(group(first), {runs.bounds[first], runs.bounds[first + 1]});
        }
        first = greatest(last, first + 1);
      }
    }

    bool close() {
      pass_.gatherer_ ? end_streaming() : results_.close();
      return is_valid_;
    }

    void fold_into_out(const item_list& items) {
      const reduction_kernels& kernels = pass_.kernels_;
      const state_table out = pass_.work_.out_as_table(batch_);
      results_.fill_up_to(items.slots[items.size - 1] + 1);
      if (kernels.clears_touched_groups()) kernels.clear(out, items.slots, items.size, items.table_size);
      kernels.fold_items(batch_, items, out);
    }

    void fold_whole(const int64_t* bounds, const int64_t* groups, int64_t first_group, int64_t size) {
      const reduction_kernels& kernels = pass_.kernels_;
      if (pass_.gatherer_)
        return pass_.gatherer_->fold_and_gather(batch_, run_list::into_results(bounds, size, groups, order_),
                                                first_group, table_, worker_);
      if (kernels.finishes_any_group) {
        return results_.write(groups, first_group, size, [&](const destination& to, interval part) {
          kernels.fold_runs(to, run_list::into_results(bounds + part.first, part.size(), groups + part.first, order_),
                            table_);
        });
      }
      results_.fold_and_finish(run_list::into_results(bounds, size, groups, order_), first_group, table_,
                               pass_.table_size_);
    }

    void fold_pieces(int64_t group, interval items) {
      const int64_t piece = pass_.piece_;
      // Only bad ids can put a cut elsewhere than whole pieces into its group, and then two tasks might claim one
      // carry.
      if (group == to_.group ? items.size() % piece != 0 : to_.inside && items.last > to_.item - piece)
        is_valid_ = false;
      for (int64_t first = items.first; is_valid_ && first < items.last; first += piece) {
        const bool starts_group = first == items.first && !(from_.inside && group == from_.group);
        pass_.carries_.fold(batch_, group, {first, least(first + piece, items.last)}, starts_group, order_);
      }
      if (group < to_.group && !pass_.gatherer_) results_.leave_out(group);
      has_carries = true;
    }

    sorted_pass& pass_;
    const batch_index& batch_;
    const int64_t* order_;
    cut from_;
    cut to_;
    int worker_;
    state_table table_;
    result_stream results_;
    bool is_valid_ = true;
  };

  bool skipped_ends_are_valid(const id_line& ids, const Runs& runs) const {
    const auto is_valid = [&](interval part) {
      return part.size() == 0 || first_fault(work_.ids.grouped, ids, part).kind == fault_kind::none;
    };
    return is_valid({0, runs.first().item}) && is_valid({runs.last().item, work_.items()});
  }

  /// Cuts the merge path into tasks. Returns false if the cuts show the ids to be bad.
  bool place_cuts(const Runs& runs) {
    const int64_t tasks = threads_.task_count();
    const interval path{runs.first().item, runs.last().group + runs.last().item};
    cuts_[0] = runs.first();
    for (int64_t k = 1; k <= tasks; ++k) {
      cuts_[k] = k < tasks ? runs.cut_at(kernels_.start_of_task(path, tasks, k), piece_) : runs.last();
      const cut& before = cuts_[k - 1];
      const int64_t least_gap = cuts_[k].inside && cuts_[k].group > before.group ? piece_ : 0;
      if (cuts_[k].group < before.group || cuts_[k].item - before.item < least_gap) return false;
    }
    return true;
  }

  /// Gathers for the items of long groups, and for those in none.
  void gather_the_rest(const batch_index& batch, const int64_t* order, bool has_carries) const {
    threads_.for_parts(has_carries ? carries_.size() : 0, [&](interval part, int /*worker*/) {
      for (int64_t k = part.first; k < part.last; ++k) {
        if (carries_[k].group >= 0) gatherer_->gather_row(batch, carries_[k].piece, order, carries_[k].row);
      }
      end_streaming();
    });
    for (const interval outside :
         {interval{0, cuts_[0].item}, interval{cuts_[threads_.task_count()].item, work_.items()}}) {
      threads_.limited_to(outside.size() / piece_).for_parts(outside.size(), [&](interval part, int /*worker*/) {
        gatherer_->gather_row(batch, {outside.first + part.first, outside.first + part.last}, order, -1);
        end_streaming();
      });
    }
  }

  const reduction_job& work_;
  const reduction_kernels& kernels_;
  team threads_;
  bool uses_out_as_table_;
  carry_table carries_;
  int64_t piece_;
  int64_t table_size_;
  int64_t table_bytes_;
  int64_t worker_bytes_;
  cut* cuts_;
  std::byte* worker_memory_;
  std::optional<tile_gatherer> gatherer_;
};

}  // namespace strew::detail::STREW_DETAIL_UNTYPED
