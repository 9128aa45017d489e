// Random arrays for a recipe of lazy items, and the same items built eagerly by plain loops.
#pragma once

#include <cstddef>
#include <cstdint>
#include <vector>

#include "support/random.hpp"
#include "support/staged_call.hpp"

namespace strew_test {

struct item_style {
  std::vector<layout> layouts{layout::dense};  // Each array gets one of them.
  bool drops_items = false;                    // By padding, by ids outside a table, and by items in no group.
  bool is_order_sensitive = false;             // Otherwise products and sums are exact in float.
};

// Where in a call some items stand.
struct item_slot {
  shape extents;
  std::size_t axis = 0;
  std::vector<bool> doomed = {};  // Items that the ids should drop, if they drop any.
  std::int64_t unread_item = -1;  // A table's padding row, which gets NaN.
  bool is_counted = false;        // Whether another argument tells the number of items.
  bool columns_alike = false;     // Whether ids and weights must be the same all along the last axis.

  std::int64_t count() const { return extents[axis]; }
};

struct made_items : staged_items {
  tensor<number> values;  // The imaginary part is the weight, if the items are weighted.
};

class item_maker {
 public:
  item_maker(random_source& random, const backend& owner, const item_style& style)
      : random_(&random), owner_(&owner), style_(&style) {}

  made_items make(const recipe& node, const item_slot& slot);

  // The weights of weighted_scatter: [n], or [t, n] if t > 0.
  made_items make_scatter_items(const recipe& node, const item_slot& slot, std::int64_t t);

 private:
  made_items stored(const recipe& node, const item_slot& slot);
  made_items quantized(const recipe& node, const item_slot& slot, int bits);
  made_items gathered(const recipe& node, const item_slot& slot);
  made_items expanded(const recipe& node, const item_slot& slot);
  made_items weighted(const recipe& node, const item_slot& slot);
  made_items transformed(const recipe& node, const item_slot& slot);

  made_items looked_up(const recipe& table, const item_slot& slot, const reference::grouping& rows);
  made_items scaled(made_items items, const element_type& type, const shape& lined_up, const shape& given);
  std::int64_t table_rows(const element_type& id, std::int64_t n);
  std::int64_t divisor_of(std::int64_t n);
  double addend(const element_type& type);
  raw_view place(const element_type& type, const tensor<number>& array);

  random_source* random_;
  const backend* owner_;
  const item_style* style_;
};

// One of the kinds of groups in a family.
group_kind random_kind(random_source& random, family groups);

// Such items have rank 2, and run along the first axis.
bool has_quantized_table(const recipe& node);

}  // namespace strew_test
