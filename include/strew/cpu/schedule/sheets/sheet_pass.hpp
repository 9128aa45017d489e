// Reduces sheets by their ids.
//
// Each group is folded from first to last, into out itself if possible, and else into a table. A few long lines are cut
// into chunks for the threads, whose tables are merged in order.
#pragma once

#include <atomic>

#include "sheet_carries.hpp"
#include "sheet_cutter.hpp"
#include "sheet_reader.hpp"

namespace strew::detail::STREW_DETAIL_UNTYPED {

class sheet_pass {
 public:
  sheet_pass(const host_context& context, const problem& call, const id_lines& ids, const sheet_kernels& kernels)
      : context_(context),
        call_(call),
        ids_(ids),
        kernels_(kernels),
        threads_(context.threads.for_bytes(cost_of(call, kernels))),
        chunks_(chunks_of(call)),
        cuts_(kernels.rounds && call.grouped.items > tuning::longest_chain && !ids.has_only_short_groups),
        uses_out_(kernels.states_in_out.first != nullptr && chunks_ == 1 && !cuts_ &&
                  (kernels.rules.include_self || (kernels.rules.overwrites() && !kernels.needs_count))),
        format_(kernels, cuts_ || kernels.needs_count || !kernels.rules.overwrites()),
        sheets_(call, sheet_batches()) {}

  /// Whether time and scratch follow the items, however many groups there are.
  bool skips_empty_groups() const { return uses_out_ && kernels_.rules.include_self; }

  /// Returns false for bad ids. All memory is taken before anything is written.
  bool run() const {
    const int64_t tasks = sheets_.size() * chunks_;
    const team threads = threads_.limited_to(tasks);
    const int64_t table_bytes = uses_out_ ? 0 : round_to_cache_lines(capped_product(slots(), format_.pitch()));
    arena measure;
    if (cuts_) static_cast<void>(make_carries(measure));
    const scratch tables(context_, capped_product(chunks_ > 1 ? tasks : threads.size(), table_bytes));
    const scratch carries(context_, capped_product(threads.size(), measure.used()));

    std::atomic<bool> valid{true};
    threads.for_parts(tasks, [&](interval part, int worker) {
      sheet_reader reader(call_.merged, ids_);
      for (int64_t task = part.first; task < part.last; ++task) {
        sheet some = sheets_[task / chunks_];
        some.items = share(call_.grouped.items, chunks_, task % chunks_);
        const sheet_table table =
            uses_out_ ? start_in_out(some) : start(some, tables.data() + (chunks_ > 1 ? task : worker) * table_bytes);
        if (!fold(reader, some, table, carries.data() + worker * measure.used())) valid = false;
        if (!uses_out_ && chunks_ == 1) kernels_.finish(kernels_.call, some, table);
      }
    });
    if (chunks_ > 1) {
      threads.for_bytes(tasks * table_bytes).for_each(sheets_.size(), [&](int64_t number, int /*worker*/) {
        merge_chunks(sheets_[number], tables.data() + number * chunks_ * table_bytes, table_bytes);
      });
    }
    return valid;
  }

 private:
  static int64_t cost_of(const problem& call, const sheet_kernels& kernels) {
    const int64_t item = call.merged.width * kernels.item_bytes + tuning::item_overhead_bytes;
    return capped_product(call.merged.batches, capped_product(call.grouped.items, item));
  }

  /// A power of two, from the shapes alone.
  static int64_t chunks_of(const problem& call) {
    const int64_t batches = full_batches(call.merged);
    const int64_t least_items = greatest(capped_product(call.grouped.groups, tuning::sheet_chunk_items_per_group),
                                         tuning::least_sheet_chunk_values / least(batches, tuning::sheet_entries));
    int64_t chunks = 1;
    while (call.grouped.items / least_items >= 2 * chunks &&
           chunks * divide_up(batches, call.merged.inner_lines) < tuning::max_chunks)
      chunks *= 2;
    return call.grouped.items > tuning::tiny_batch_values ? chunks : 1;
  }

  int64_t sheet_batches() const {
    const grouping& grouped = call_.grouped;
    if (has_tiny_batches(call_, !skips_empty_groups()))
      return tiny_sheet_batches(call_, greatest(grouped.items, skips_empty_groups() ? 0 : grouped.groups));
    return wide_sheet_batches(call_, divide_up(threads_.size(), chunks_));
  }

  int64_t slots() const { return capped_product(sheets_.width(), call_.grouped.groups); }

  sheet_carries make_carries(arena& memory) const {
    return {format_, slots(), capped_product(sheets_.width(), divide_up(call_.grouped.items, chunks_)), memory};
  }

  sheet_table start(const sheet& some, std::byte* memory) const {
    format_.clear(memory, some.batches * some.groups);
    return format_.at(memory, some);
  }

  sheet_table start_in_out(const sheet& some) const {
    const raw_output& out = kernels_.states_in_out;
    const sheet_table table{out.row(some.first, 0), out.strides->batch[0] * out.element_bytes, out.row_pitch(),
                            out.strides->column * out.element_bytes, 0};
    if (kernels_.rules.include_self) return table;
    const int64_t row = format_.row_bytes();
    const bool has_dense_rows = call_.merged.width == 1 || out.strides->column == 1;
    if (has_dense_rows && table.batch_pitch == some.groups * row && (table.group_pitch == row || some.groups == 1)) {
      format_.clear(table.states, some.batches * some.groups);
    } else if (has_dense_rows && table.batch_pitch == row) {
      const int64_t at_once = table.group_pitch == some.batches * row ? some.groups : 1;
      for (int64_t g = 0; g < some.groups; g += at_once) format_.clear(table.slot(0, g), at_once * some.batches);
    } else {  // Every group is finished from one empty state, which the kernel only reads.
      kernels_.finish(kernels_.call, some, {static_cast<std::byte*>(const_cast<void*>(kernels_.identity)), 0, 0, 0, 0});
    }
    return table;
  }

  bool fold(sheet_reader& reader, const sheet& some, sheet_table table, std::byte* carry_memory) const {
    const bool may_skip = ids_.grouped.skip_out_of_range || ids_.grouped.kind != group_kind::index;
    const auto fold_part = [&](const sheet& part) { return kernels_.fold(kernels_.call, part, table) || may_skip; };
    if (!cuts_) return reader.with_ids(some, fold_part);
    arena memory(carry_memory);
    sheet_carries carries = make_carries(memory);
    carries.watch(table);
    bool valid = true;
    for (sheet part = some; some.items.last > part.items.first; part.items.first = part.items.last) {
      part.items.last = least(part.items.first + tuning::sheet_piece_items, some.items.last);
      valid &= reader.with_ids(part, fold_part);
      carries.cut_full_slots(table);
    }
    carries.close();
    return valid;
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
  bool uses_out_;
  slot_format format_;
  sheet_cutter sheets_;
};

}  // namespace strew::detail::STREW_DETAIL_UNTYPED
