// The pass of the step `order`, and its interface to the kernels. It knows no value type.
//
// Groups become runs of places, through an order where the ids are unsorted. Tasks get equal shares of the items and
// the groups, and order each group in a tile of their own. A *hub*, which would outlast a task, is left to all threads.
#pragma once

#include "../../core/backend.hpp"
#include "../ids/id_lines.hpp"
#include "../runtime/scratch.hpp"

namespace strew::detail::STREW_DETAIL_UNTYPED {

/// The groups of one batch. The places outside the offsets hold the dropped items, by position.
struct batch_runs {
  batch_index batch;
  id_line offsets;
  const int64_t* order;  // The position at each place, or null if that is the place itself
  int64_t first_place;   // Of group 0
};

/// Room for the entries of some columns of one group.
struct entry_tile {
  std::byte* entries;
  int64_t capacity;  // At least one column's
};

struct hub_memory {
  std::byte* loaded;
  std::byte* arranged;
  uint8_t* bucket_of;  // For each loaded entry
  int64_t buckets;     // A power of 2
  int64_t* starts;     // Of each thread's part of each bucket, and then the end
};

class order_kernels {
 public:
  struct facts {
    int64_t entry_bytes;
    int64_t slots;
    bool is_per_item;
    bool may_drop;
  };

  /// Sets a flag for each of some items, and returns whether all are present.
  virtual bool find_present(const batch_index& batch, interval items, bool* is_present) const = 0;

  /// Orders some columns of some groups, and writes their results. It passes over groups of more than `longest` items.
  virtual void order_groups(const batch_runs& runs, interval groups, interval columns, int64_t longest,
                            entry_tile tile) const = 0;

  virtual void order_hub(const batch_runs& runs, int64_t group, const team& threads,
                         const hub_memory& memory) const = 0;

  /// Writes the results of the dropped items at some places, which follow `before` items in the whole order.
  virtual void write_dropped(const batch_runs& runs, interval places, int64_t before) const = 0;

 protected:
  ~order_kernels() = default;
};

/// Checks the groups, and runs the kernels over all of them.
void run_order(const host_context& context, const problem& call, const id_lines& groups, const order_kernels& kernels,
               const order_kernels::facts& facts);

}  // namespace strew::detail::STREW_DETAIL_UNTYPED

#if STREW_DETAIL_INCLUDES_BODIES
#include "order_pass.inl"
#endif
