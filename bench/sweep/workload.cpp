#include "workload.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>
#include <random>

namespace sweep {
namespace {

constexpr int64_t padding = 3;

/// Lays out [batches, length, width], without the axes that the draw lacks. Returns the number of elements.
int64_t lay_out(const draw& d, int64_t batches, int64_t length, int64_t width, int64_t pad, shape& axes, nest& steps) {
  const bool is_flipped = d.layout == layout::column_major;
  const int64_t outer = is_flipped ? width : batches;
  const int64_t inner = is_flipped ? batches : width;
  const bool pads_lines = d.width == 1 && d.batches > 1;
  steps.inner = inner > 1 ? 1 : 0;
  steps.step = inner + (pads_lines ? 0 : pad);
  const int64_t line = length * steps.step + (pads_lines ? pad : 0);
  steps.outer = outer > 1 ? line : 0;
  const auto add = [&](bool exists, int64_t extent, int64_t stride) {
    if (exists) axes.extents.push_back(extent), axes.strides.push_back(stride);
  };
  add(d.batches > 1, batches, is_flipped ? 1 : line);
  add(true, length, steps.step);
  add(d.width > 1, width, is_flipped ? line : 1);
  return outer * line;
}

std::vector<int64_t> line_of_ids(id_order order, int64_t items, int64_t groups, std::mt19937_64& random) {
  constexpr int64_t neighbourhood = 1000;
  constexpr int64_t jitter = 16;
  const auto below = [&](int64_t count) { return static_cast<int64_t>(random() % static_cast<std::uint64_t>(count)); };
  const int64_t hub = below(groups);
  std::vector<int64_t> ids(static_cast<size_t>(items));
  int64_t i = 0;
  std::generate(ids.begin(), ids.end(), [&]() -> int64_t {
    const int64_t place = i++;
    const int64_t even = place * groups / items;
    switch (order) {
      case id_order::zipf: {  // With exponent 1, and the common ids spread over the range
        const double share = static_cast<double>(below(1 << 30)) * 0x1p-30;
        return (static_cast<int64_t>(std::pow(static_cast<double>(groups + 1), share)) - 1) * 2654435761 % groups;
      }
      case id_order::hub: return below(10) > 0 ? hub : below(groups);
      case id_order::nearly_sorted: return std::min(even + below(jitter), groups - 1);
      case id_order::reversed: return groups - 1 - even;
      case id_order::cyclic: return place % groups;
      case id_order::neighbours: return (even + below(neighbourhood)) % groups;
      default: return below(groups);
    }
  });
  if (order == id_order::sorted) std::sort(ids.begin(), ids.end());
  return ids;
}

/// One line of what a verb takes for groups: ids, sorted ids or offsets.
std::vector<int64_t> line_of_groups(const draw& d, std::mt19937_64& random) {
  const bool is_sorted = has_sorted_groups(d.verb);
  std::vector<int64_t> ids =
      line_of_ids(is_sorted && d.order == id_order::sorted ? id_order::random : d.order, d.items, d.groups, random);
  if (!is_sorted) return ids;
  std::vector<int64_t> offsets(static_cast<size_t>(d.groups + 1));
  for (const int64_t id : ids) ++offsets[static_cast<size_t>(id + 1)];
  std::partial_sum(offsets.begin(), offsets.end(), offsets.begin());
  if (has_offsets(d.verb)) return offsets;
  for (size_t g = 0; g + 1 < offsets.size(); ++g) std::fill(ids.begin() + offsets[g], ids.begin() + offsets[g + 1], g);
  return ids;
}

template <class Id>
void make_ids(workload& w, std::mt19937_64& random) {
  const draw& d = w.call;
  const int64_t entries = has_offsets(d.verb) ? d.groups + 1 : d.items;
  const int64_t batches = d.form == index_form::shared ? 1 : d.batches;
  const int64_t width = d.form == index_form::per_element ? d.width : 1;
  std::vector<Id> ids(static_cast<size_t>(lay_out(d, batches, entries, width, 0, w.id_shape, w.id_nest)));
  for (int64_t line = 0; line < batches * width; ++line) {
    const int64_t inner = w.id_nest.step;
    Id* to = ids.data() + line / inner * w.id_nest.outer + line % inner;
    int64_t i = 0;
    for (const int64_t id : line_of_groups(d, random)) to[inner * i++] = static_cast<Id>(id);
  }
  if (d.form == index_form::shared) w.id_shape = {{entries}, {1}};
  if (d.form == index_form::per_batch && d.width > 1) w.id_shape.extents.pop_back(), w.id_shape.strides.pop_back();
  w.ids = std::move(ids);

  const std::vector<int64_t> rows = line_of_ids(d.order, d.verb == verb::bag ? d.items : 0, d.items, random);
  w.lookups = std::vector<Id>(rows.begin(), rows.end());
}

/// Multiples of 1/256, whose sums are exact in any order.
template <class T>
void make_values(workload& w, std::mt19937_64& random) {
  const draw& d = w.call;
  const auto fill = [&](std::vector<T>& array, int64_t size) {
    array.resize(static_cast<size_t>(size));
    for (T& x : array)
      x = static_cast<T>(static_cast<T>(static_cast<int>(random() % 2047) - 1023) / (std::is_integral_v<T> ? 1 : 256));
  };
  values<T> made;
  const int64_t pad = d.layout == layout::padded ? padding : 0;
  fill(made.per_item, lay_out(d, d.batches, d.items, d.width, pad, w.item_shape, w.item_nest));
  fill(made.per_group, lay_out(d, d.batches, d.groups, d.width, 0, w.group_shape, w.group_nest));
  const bool writes_items = is_gather(d.verb) || is_softmax(d.verb) || d.verb == verb::argmax_backward;
  made.out = writes_items ? made.per_item : made.per_group;
  if (d.verb == verb::dot) made.out.resize(static_cast<size_t>(d.items)), made.spare[0] = made.per_item;
  if (is_softmax(d.verb) || d.verb == verb::scatter_stddev) made.spare[0] = made.spare[1] = made.per_group;
  w.positions.resize(made.per_group.size());
  w.numbers = std::move(made);
}

}  // namespace

workload::workload(const draw& given)
    : call(given),
      outer(given.layout == layout::column_major ? given.width : given.batches),
      inner(given.layout == layout::column_major ? given.batches : given.width),
      axis(given.batches > 1 ? 1 : 0) {
  std::mt19937_64 random(static_cast<std::uint64_t>(given.items));
  given.has_32_bit_ids ? make_ids<std::int32_t>(*this, random) : make_ids<int64_t>(*this, random);
  switch (given.type) {
    case value_type::f32: make_values<float>(*this, random); break;
    case value_type::f64: make_values<double>(*this, random); break;
    case value_type::i32: make_values<std::int32_t>(*this, random); break;
  }
}

}  // namespace sweep
