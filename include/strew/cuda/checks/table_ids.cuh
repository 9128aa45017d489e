// The ids of a call with many tables, as kernels read and check them. A look-up finds its feature from its bag.
#pragma once

#include "../../core/table_list.hpp"
#include "id_checker.cuh"

namespace strew::detail::gpu {

/// The least k in [first, last) for which is_after(k) holds, or `last`. In range even if that is not monotonic.
template <class Predicate>
STREW_DETAIL_DEVICE int64_t first_where(int64_t first, int64_t last, const Predicate& is_after) {
#pragma unroll 1
  while (first < last) {
    const int64_t middle = first + ((last - first) >> 1);
    const bool after = is_after(middle);
    last = after ? middle : last;
    first = after ? first : middle + 1;
  }
  return first;
}

/// The bags of all features. Bad entries give wrong bags, but none that does not exist.
struct feature_bags {
  group_kind kind = group_kind::size;  // Never lengths
  integer_line entries = {};
  int64_t features = 0;
  int64_t batch = 0;
  int64_t items = 0;
  int64_t size = 0;      // Of by_size
  int64_t padding = -1;  // Of an index

  /// -1 for an item in no bag.
  STREW_DETAIL_DEVICE int64_t feature_of(int64_t item) const {
    if (!has_offsets()) {
      const int64_t bag = stated_bag(item);
      return in_range(bag, features * batch) && bag != padding ? bag / batch : -1;
    }
    const int64_t starts = kind == group_kind::starts ? features : features + 1;
    const int64_t feature = gpu::first_where(0, starts, [&](int64_t f) { return entries[f * batch] > item; }) - 1;
    return feature < features ? feature : -1;
  }

  STREW_DETAIL_DEVICE int64_t bag_of(int64_t item, int64_t feature) const {
    if (!has_offsets()) return stated_bag(item);
    const int64_t first = feature * batch;
    return gpu::first_where(first + 1, first + batch, [&](int64_t bag) { return entries[bag] > item; }) - 1;
  }

 private:
  STREW_DETAIL_DEVICE bool has_offsets() const { return kind == group_kind::offsets || kind == group_kind::starts; }
  STREW_DETAIL_DEVICE int64_t stated_bag(int64_t item) const {
    return kind == group_kind::size ? item / size : entries[item];
  }
};

struct table_row {
  int64_t feature;  // -1 if the look-up is dropped
  int64_t row;
};

struct table_ids {
  const table_ref* tables = nullptr;
  feature_bags bags;
  integer_line ids = {};
  int64_t fold = 0;  // See entry_placement
  int64_t fold_bytes = 0;
  padding_id padding;

  STREW_DETAIL_DEVICE table_row operator[](int64_t item) const {
    const int64_t row = ids.value_of(bits(item));
    const int64_t feature = bags.feature_of(item);
    return {feature >= 0 && in_range(row, tables[feature].rows) && row != padding.value ? feature : -1, row};
  }

  STREW_DETAIL_DEVICE fault find_fault(int64_t item) const {
    const int64_t id = bits(item);
    const int64_t row = ids.value_of(id);
    const int64_t feature = bags.feature_of(item);
    const bool is_padding = padding.is_set && row == padding.value && (!padding.needs_bits || id == padding.bits);
    if (feature < 0 || is_padding || in_range(row, tables[feature].rows)) return {};
    return {fault_kind::out_of_range, item, id, tables[feature].rows, feature};
  }

 private:
  STREW_DETAIL_DEVICE int64_t bits(int64_t item) const {
    integer_line line = ids;
    if (fold != 0) {
      line.first += item / fold * fold_bytes;
      item %= fold;
    }
    return line.bits(item);
  }
};

}  // namespace strew::detail::gpu
