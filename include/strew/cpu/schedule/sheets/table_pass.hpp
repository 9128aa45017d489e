// Reduces sheets by their ids, through a table of states.
//
// Each group is folded from first to last, but for the cuts of sheet_carries.hpp. A few long lines are cut into chunks
// for the threads, whose tables are merged in order.
#pragma once

#include "sheet_carries.hpp"
#include "sheet_walk.hpp"

namespace strew::detail::STREW_DETAIL_UNTYPED {

class table_pass {
 public:
  /// The number of chunks of each line: a power of two, from the shapes alone.
  static int64_t chunks_of(const problem& call) {
    const int64_t batches = full_batches(call.merged);
    const int64_t least_items =
        greatest(greatest(capped_product(call.grouped.groups, tuning::sheet_chunk_items_per_group),
                          tuning::least_sheet_chunk_values / batches),
                 tuning::tiny_batch_values);
    int64_t chunks = 1;
    while (call.grouped.items / least_items >= 2 * chunks &&
           chunks * divide_up(batches, call.merged.inner_lines) < tuning::max_chunks)
      chunks *= 2;
    return chunks;
  }

  STREW_DETAIL_SET_UP table_pass(const host_context& context, const problem& call, const id_lines& ids,
                                 const sheet_kernels& kernels)
      : context_(context),
        call_(call),
        ids_(ids),
        kernels_(kernels),
        threads_(team_for_sheets(context.threads, call, kernels.item_bytes)),
        chunks_(chunks_of(call)),
        cuts_(kernels.rounds && divide_up(call.grouped.items, chunks_) > tuning::longest_chain),
        format_(kernels, cuts_ || kernels.needs_count || !kernels.rules.overwrites()),
        sheets_(call, sheet_batches()) {}

  using cutting_fold = bool (table_pass::*)(sheet_worker&, const sheet&, sheet_table, std::byte*) const;

  /// All memory is taken before anything is written. `in_pieces` is &fold_in_pieces, if states may round.
  void run(cutting_fold in_pieces) const {
    check_before_sheets(context_.threads, call_, ids_);
    const int64_t tasks = sheets_.size() * chunks_;
    const team threads = threads_.limited_to(tasks);
    const int64_t table_bytes = round_to_cache_lines(capped_product(slots(), format_.pitch()));
    arena measure;
    if (cuts_) static_cast<void>(make_carries(measure));
    const scratch tables(context_, capped_product(chunks_ > 1 ? tasks : threads.size(), table_bytes));
    const scratch carries(context_, capped_product(threads.size(), measure.used()));

    std::atomic<bool> valid{true};
    threads.for_parts(tasks, [&](interval part, int worker) {
      sheet_worker mine(call_, ids_, kernels_.values, worker);
      for (int64_t task = part.first; task < part.last && valid; ++task) {
        sheet some = sheets_[task / chunks_];
        some.items = share(call_.grouped.items, chunks_, task % chunks_);
        const sheet_table table = format_.at(tables.data() + (chunks_ > 1 ? task : worker) * table_bytes, some);
        format_.clear(table.states, some.batches * some.groups);
        if (!(cuts_ ? (this->*in_pieces)(mine, some, table, carries.data() + worker * measure.used())
                    : fold(mine, some, table))) {
          valid = false;
        } else if (chunks_ == 1) {
          kernels_.finish(kernels_.call, some, table);
        }
      }
    });
    if (!valid) report_bad_ids(context_.threads, ids_);
    if (chunks_ == 1) return;
    threads.for_bytes(tasks * table_bytes).for_each(sheets_.size(), [&](int64_t number, int /*worker*/) {
      merge_chunks(sheets_[number], tables.data() + number * chunks_ * table_bytes, table_bytes);
    });
  }

  bool fold_in_pieces(sheet_worker& worker, const sheet& some, sheet_table table, std::byte* carry_memory) const {
    arena memory(carry_memory);
    sheet_carries carries = make_carries(memory);
    carries.watch(table);
    bool valid = true;
    for (sheet part = some; some.items.last > part.items.first; part.items.first = part.items.last) {
      part.items.last = least(part.items.first + tuning::sheet_piece_items, some.items.last);
      valid &= fold(worker, part, table);
      carries.cut_full_slots(table);
    }
    carries.close();
    return valid;
  }

 private:
  STREW_DETAIL_NOINLINE bool fold(sheet_worker& worker, const sheet& some, const sheet_table& table) const {
    return worker.reader.with_ids(
        some, [&](const sheet& part) { return worker.fold(kernels_, part, table) || may_skip(ids_); });
  }

  int64_t sheet_batches() const {
    const grouping& grouped = call_.grouped;
    if (!has_wide_sheets(call_, ids_, true)) return tiny_sheet_batches(call_, greatest(grouped.items, grouped.groups));
    const int64_t in_cache =
        tuning::sheet_table_bytes / capped_product(grouped.groups, format_.pitch()) / tuning::least_table_batches;
    return least(wide_sheet_batches(call_, divide_up(threads_.size(), chunks_)),
                 greatest<int64_t>(in_cache, 1) * tuning::least_table_batches);
  }

  int64_t slots() const { return capped_product(sheets_.width(), call_.grouped.groups); }

  sheet_carries make_carries(arena& memory) const {
    return {format_, slots(), capped_product(sheets_.width(), divide_up(call_.grouped.items, chunks_)), memory};
  }

  void merge_chunks(const sheet& some, std::byte* first, int64_t table_bytes) const {
    const sheet_table total = format_.at(first, some);
    const int64_t bytes = some.batches * some.groups * format_.pitch();
    for (std::byte* later = first + table_bytes; later != first + chunks_ * table_bytes; later += table_bytes) {
      format_.merge(first, later, some.batches * some.groups);
      for (int64_t at = 0; total.count_offset != 0 && at < bytes; at += format_.pitch())
        total.count(first + at) += total.count(later + at);
    }
    kernels_.finish(kernels_.call, some, total);
  }

  const host_context& context_;
  const problem& call_;
  const id_lines& ids_;
  const sheet_kernels& kernels_;
  team threads_;
  int64_t chunks_;
  bool cuts_;
  slot_format format_;
  sheet_cutter sheets_;
};

}  // namespace strew::detail::STREW_DETAIL_UNTYPED
