#include "stress/support/wild_groups.hpp"

#include <algorithm>
#include <cstring>
#include <set>
#include <utility>

#include "stress/support/strided.hpp"

namespace strew_test::stress {
namespace {

using std::int64_t;

constexpr int64_t too_many = int64_t{1} << 62;

// Unlike numbers, these keep every bit. Unsigned entries from 2^63 on read as the largest int64_t.
tensor<int64_t> read_entries(const raw_view& view, const element_type& id) {
  const bytes elements = contents(view, id.size);
  tensor<int64_t> entries{view.extents, {}};
  for (std::size_t at = 0; at < elements.size(); at += id.size) {
    int64_t entry = 0;
    if (id.size == sizeof entry) {
      std::memcpy(&entry, &elements[at], sizeof entry);
      if (entry < 0 && !id.holds(-1)) entry = INT64_MAX;
    } else {
      entry = static_cast<int64_t>(id.load(&elements[at]).real());
    }
    entries.values.push_back(entry);
  }
  return entries;
}

// Wraps the entries to the type, and repeats them to fill the extents.
raw_view place_entries(random_source& random, const tensor<int64_t>& entries, const element_type& id) {
  bytes elements(to_size(element_count(entries.extents)) * id.size);
  for (std::size_t i = 0; !entries.values.empty() && i * id.size < elements.size(); ++i) {
    const int64_t entry = entries.values[i % entries.values.size()];
    if (id.size == sizeof entry) {
      std::memcpy(&elements[i * id.size], &entry, sizeof entry);
    } else {
      id.store(static_cast<std::uint32_t>(entry), &elements[i * id.size]);
    }
  }
  return strided_array(entries.extents, random_strides(random, entries.extents, true), id.size, elements).view();
}

// Next to n, to m, or to a limit of some type.
int64_t awkward_number(random_source& random, int64_t n, int64_t m) {
  const int64_t limit = int64_t{1} << random.one_of({7, 8, 15, 16, 31, 32, 61, 62});
  const int64_t near = random.one_of<int64_t>({0, n, m, limit, -limit, INT64_MAX - 1, INT64_MIN + 1});
  return near + random.between(-1, 1);
}

void change_an_entry(random_source& random, shape& entries, int64_t n, int64_t m) {
  if (entries.empty()) return;
  const auto any = [&] { return entries.begin() + random.between(0, length(entries) - 1); };
  const auto at = random.chance(0.3) ? random.one_of({entries.begin(), entries.end() - 1}) : any();
  switch (random.between(0, 4)) {
    case 0: *at = random.between(0, std::max(n, m)); break;
    case 1: std::iter_swap(at, any()); break;
    case 2: std::fill(at, entries.end(), awkward_number(random, n, m)); break;
    default: *at = awkward_number(random, n, m);
  }
}

void change_the_shape(random_source& random, shape& extents) {
  int64_t& extent = extents[to_size(random.between(0, length(extents) - 1))];
  switch (random.between(0, 3)) {
    case 0: extent = std::max<int64_t>(extent + random.one_of({-1, 1}), 0); break;
    case 1: extent = random.between(0, 2); break;
    case 2: extents.resize(std::max<std::size_t>(extents.size() - 1, 1)); break;
    default: extents.push_back(1);
  }
}

// Puts the group of each item into a lane of `ids`, or returns false for a bad entry.
bool decode(const wild_groups& groups, shape entries, int64_t m, shape& ids) {
  const raw_groups& raw = groups.raw;
  const int64_t n = length(ids);
  if (raw.kind == group_kind::starts) entries.push_back(n);
  if (raw.kind == group_kind::lengths) {
    entries.insert(entries.begin(), 0);
    for (std::size_t g = 1; g < entries.size(); ++g) {
      if (entries[g] < 0 || entries[g] > n) return false;
      entries[g] += entries[g - 1];
    }
    if (entries.back() != n) return false;
  }
  if (raw.kind != group_kind::index && !raw.padding && !std::is_sorted(entries.begin(), entries.end())) return false;

  if (takes_ids(raw.kind)) {
    for (std::size_t i = 0; i < entries.size(); ++i) {
      const bool is_bad = entries[i] != raw.padding && (entries[i] < 0 || entries[i] >= m);
      if (is_bad && !groups.skip_out_of_range) return false;
      ids[i] = is_bad || entries[i] == raw.padding ? -1 : entries[i];
    }
    return true;
  }
  if (entries.front() < 0 || entries.back() > n) return false;
  std::fill(ids.begin(), ids.end(), -1);
  for (int64_t g = 0; g < m; ++g) {
    std::fill(ids.begin() + entries[to_size(g)], ids.begin() + entries[to_size(g + 1)], g);
  }
  return true;
}

int64_t implied_count(const raw_groups& raw, const tensor<int64_t>& entries, std::size_t axis, int64_t n) {
  if (raw.kind == group_kind::size) return raw.count.value_or(n / std::max<int64_t>(raw.size, 1));
  if (!takes_ids(raw.kind)) return entries.extents[axis] - (raw.kind == group_kind::offsets ? 1 : 0);
  int64_t count = 0;
  for (const int64_t id : entries.values) {
    if (id != raw.padding) count = std::max(count, std::min(id, too_many - 1) + 1);
  }
  return raw.count.value_or(count);
}

// The reference has an array of the groups.
void number_densely(reference::grouping& groups) {
  const std::set<int64_t> distinct(groups.ids.values.begin(), groups.ids.values.end());
  const shape used(distinct.lower_bound(0), distinct.end());
  for (int64_t& id : groups.ids.values) {
    if (id >= 0) id = std::lower_bound(used.begin(), used.end(), id) - used.begin();
  }
  groups.count = length(used);
}

// The entries' extents on the items' axes.
std::optional<shape> lined_up(const wild_groups& groups, const shape& items, std::size_t axis) {
  shape extents = groups.raw.kind == group_kind::size ? shape{items[axis]} : groups.raw.entries.extents;
  const auto names_axis = [&](int64_t rank) {
    const int64_t dim = groups.dim.value_or(length(extents) - 1);
    return (dim < 0 ? dim + rank : dim) == static_cast<int64_t>(axis);
  };
  if (!names_axis(length(items)) || extents.size() > items.size()) return std::nullopt;
  if (extents.size() == 1) return with_extent(shape(items.size(), 1), axis, extents[0]);
  if (axis >= extents.size() || (groups.raw.planned && !names_axis(length(extents)))) return std::nullopt;
  extents.resize(items.size(), 1);
  for (std::size_t k = 0; k < items.size(); ++k) {
    if (k != axis && extents[k] != 1 && extents[k] != items[k]) return std::nullopt;
  }
  return extents;
}

}  // namespace

wild_groups random_wild_groups(random_source& random, const subject& verb, const backend& owner,
                               const reference::grouping& groups, const shape& items, const phrasing& how) {
  wild_groups wild{stage_groups(owner, verb.id, groups, items, how), groups.has_bad_ids() || random.chance(0.5)};
  raw_groups& raw = wild.raw;
  const bool has_entries = raw.kind != group_kind::size;
  tensor<int64_t> entries = has_entries ? read_entries(raw.entries, verb.id) : tensor<int64_t>{{1}, {}};

  const int64_t n = items[groups.axis];
  const int64_t m = groups.count;
  const int rank = static_cast<int>(items.size());
  for (int changes = random.one_of({0, 0, 1, 1, 1, 2, 3}); changes > 0; --changes) {
    switch (random.between(0, 11)) {
      case 0: wild.skip_out_of_range = !wild.skip_out_of_range; break;
      case 1: wild.dim = random.one_of({rank, -rank - 1, INT32_MAX, INT32_MIN}); break;
      case 2: raw.count = awkward_number(random, n, m); break;
      case 3: raw.padding = raw.size = awkward_number(random, n, m); break;
      case 4: change_the_shape(random, entries.extents); break;
      default: change_an_entry(random, entries.values, n, m);
    }
  }
  if (!wild.dim && (has_entries ? entries.extents.size() : 1) != groups.axis + 1) wild.dim = groups.axis;
  if (has_entries) raw.entries = place_entries(random, entries, verb.id);

  if (!takes_ids(raw.kind) || verb.takes_bare_index()) raw.padding.reset();
  if (verb.has(numerics::omits_count) || (has_entries && !takes_ids(raw.kind))) raw.count.reset();
  // Nothing else bounds the groups of a softmax, and it spares the empty ones only where it is given ids.
  if (verb.is_softmax() && (raw.planned || !has_entries) && raw.count > 1 << 17 && raw.count < too_many) raw.count = m;
  return wild;
}

std::optional<reference::grouping> meaning_of(const wild_groups& groups, const element_type& id, const shape& items,
                                              std::size_t axis, std::optional<int64_t> count) {
  const raw_groups& raw = groups.raw;
  const std::optional<shape> extents = lined_up(groups, items, axis);
  if (!extents) return std::nullopt;
  const int64_t n = items[axis];
  tensor<int64_t> entries = raw.kind == group_kind::size ? tensor<int64_t>{} : read_entries(raw.entries, id);
  entries.extents = *extents;

  const int64_t m = count ? *count : implied_count(raw, entries, axis, n);
  if (m < 0 || raw.count.value_or(m) != m || raw.count >= too_many) return std::nullopt;
  reference::grouping meant{tensor<int64_t>::filled(with_extent(*extents, axis, n), 0), axis, m};
  if (raw.kind == group_kind::size) {
    if (raw.size < 0 || raw.size >= too_many) return std::nullopt;
    if (raw.size == 0 ? n != 0 : n % raw.size != 0 || n / raw.size != m) return std::nullopt;
    for (int64_t i = 0; i < n; ++i) meant.ids[i] = i / raw.size;
  } else {
    if ((*extents)[axis] != (takes_ids(raw.kind) ? n : raw.kind == group_kind::offsets ? m + 1 : m))
      return std::nullopt;
    const lanes entry_at(*extents, axis);
    const lanes id_at(meant.ids.extents, axis);
    shape line(to_size((*extents)[axis]));
    shape ids(to_size(n));
    for (int64_t lane = 0; lane < entry_at.count(); ++lane) {
      for (int64_t i = 0; i < length(line); ++i) line[to_size(i)] = entries[entry_at(lane, i)];
      if (!decode(groups, line, m, ids)) return std::nullopt;
      for (int64_t i = 0; i < n; ++i) meant.ids[id_at(lane, i)] = ids[to_size(i)];
    }
  }
  if (!count) number_densely(meant);
  return meant;
}

std::string describe(const wild_groups& groups, const element_type& id) {
  constexpr std::size_t most_entries = 40;
  const raw_groups& raw = groups.raw;
  std::string text = std::string(raw.planned ? "a plan " : "") + name_of(raw.kind) + ' ';
  if (raw.kind == group_kind::size) {
    text += std::to_string(raw.size);
  } else {
    shape first = read_entries(raw.entries, id).values;
    first.resize(std::min(first.size(), most_entries));
    text += to_string(raw.entries.extents) + " with strides " + to_string(raw.entries.strides) + " that begins " +
            to_string(first);
  }
  if (raw.count) text += ", of " + std::to_string(*raw.count) + " groups";
  if (raw.padding) text += ", padded by " + std::to_string(*raw.padding);
  if (groups.dim) text += ", along " + std::to_string(*groups.dim);
  return text + (groups.skip_out_of_range ? ", skipping" : "");
}

}  // namespace strew_test::stress
