// Ids, offsets and lengths at the limits of every integer type.

#include <gtest/gtest.h>

#include <cstdint>
#include <functional>
#include <limits>
#include <string>
#include <vector>

#include "strew/strew.hpp"
#include "support/assertions.hpp"

namespace strew_test::stress {
namespace {

using std::int64_t;

enum class entry { lowest, zero, one, top, highest };

// What depends on the type. The calls have kernels in common with verbs.cpp.
struct id_type {
  std::string name;
  std::string lowest;  // As messages give them
  std::string highest;
  int64_t top;  // The highest that the size of an array leaves room for
  std::function<void(group_kind, const std::vector<entry>&, const raw_view& items, const raw_view& out,
                     const strew::options&)>
      sum;
  std::function<std::vector<float>(const std::vector<entry>&, int64_t rows, bool pads_highest)> gather;

  bool is_signed() const { return lowest != "0"; }
};

template <class Id>
id_type id_type_of(const char* name) {
  using limits = std::numeric_limits<Id>;
  static constexpr int64_t top = sizeof(Id) < 8 ? static_cast<int64_t>(limits::max()) : (int64_t{1} << 62) - 2;
  static const auto typed = [](const std::vector<entry>& entries) {
    const Id values[] = {limits::lowest(), 0, 1, static_cast<Id>(top), limits::max()};
    std::vector<Id> ids;
    ids.reserve(entries.size());
    for (const entry each : entries) ids.push_back(values[static_cast<int>(each)]);
    return ids;
  };
  const auto sum = [](group_kind kind, const std::vector<entry>& entries, const raw_view& items, const raw_view& out,
                      const strew::options& options) {
    const auto reduce = [&](const auto& groups) {
      strew::reduce(strew::seq, strew::view(static_cast<const float*>(items.data), items.extents, items.strides),
                    groups, strew::view(static_cast<float*>(out.data), out.extents), options);
    };
    const std::vector<Id> ids = typed(entries);
    switch (kind) {
      case group_kind::index: return reduce(strew::by_index(ids));
      case group_kind::sorted_index: return reduce(strew::by_sorted_index(ids));
      case group_kind::offsets: return reduce(strew::by_offsets(ids));
      default: return reduce(strew::make_plan(strew::seq, strew::by_lengths(ids)));
    }
  };
  const auto gather = [](const std::vector<entry>& entries, int64_t rows, bool pads_highest) {
    const float seven = 7;
    const std::vector<Id> ids = typed(entries);
    std::vector<float> out(ids.size());
    strew::gather(strew::seq, strew::view(&seven, {rows}, {0}),
                  pads_highest ? strew::by_index(strew::padded(ids, limits::max())) : strew::by_index(ids), out);
    return out;
  };
  if constexpr (sizeof(Id) > 8) {
    return {name, limits::is_signed ? std::to_string(INT64_MIN) : "0", std::to_string(INT64_MAX), top, sum, gather};
  } else {
    return {name, std::to_string(+limits::lowest()), std::to_string(+limits::max()), top, sum, gather};
  }
}

std::vector<id_type> id_types() {
  std::vector<id_type> all{id_type_of<char>("char"),
                           id_type_of<signed char>("signed_char"),
                           id_type_of<unsigned char>("unsigned_char"),
                           id_type_of<short>("short"),
                           id_type_of<unsigned short>("unsigned_short"),
                           id_type_of<int>("int"),
                           id_type_of<unsigned>("unsigned"),
                           id_type_of<long>("long"),
                           id_type_of<unsigned long>("unsigned_long"),
                           id_type_of<long long>("long_long"),
                           id_type_of<unsigned long long>("unsigned_long_long"),
                           id_type_of<wchar_t>("wchar_t"),
                           id_type_of<char16_t>("char16_t"),
                           id_type_of<char32_t>("char32_t")};
#if defined(__SIZEOF_INT128__) && !defined(__STRICT_ANSI__)
  all.push_back(id_type_of<__int128_t>("int128"));
  all.push_back(id_type_of<__uint128_t>("uint128"));
#endif
  return all;
}

class id_limits : public testing::TestWithParam<id_type> {
 protected:
  using floats = std::vector<float>;

  // Of n ones into m groups.
  static floats sum(group_kind kind, const std::vector<entry>& entries, int64_t n, int64_t m,
                    const strew::options& options = {}) {
    float one = 1;
    floats out(to_size(m));
    GetParam().sum(kind, entries, {&one, {n}, {0}}, {out.data(), {m}, {1}}, options);
    return out;
  }

  const id_type& type = GetParam();
};

INSTANTIATE_TEST_SUITE_P(, id_limits, testing::ValuesIn(id_types()), [](const auto& test) { return test.param.name; });

TEST_P(id_limits, are_refused_or_skipped_out_of_range) {
  for (const group_kind kind : {group_kind::index, group_kind::sorted_index}) {
    EXPECT_TRUE(throws_index_error([&] { sum(kind, {entry::one, entry::highest}, 2, 2); }, 1, {type.highest}));
    if (type.is_signed()) {
      EXPECT_TRUE(throws_index_error([&] { sum(kind, {entry::lowest, entry::one}, 2, 2); }, 0, {type.lowest}));
    }
    EXPECT_EQ(sum(kind, {entry::lowest, entry::one, entry::highest}, 3, 2, strew::options().skip_out_of_range()),
              (floats{type.is_signed() ? 0.0F : 1.0F, 1}));
  }
}

TEST_P(id_limits, do_not_wrap_into_order) {
  const auto skipping = strew::options().skip_out_of_range();
  const auto call = [&] { sum(group_kind::sorted_index, {entry::highest, entry::lowest}, 2, 2, skipping); };
  EXPECT_TRUE(throws_index_error(call, 1, {type.lowest, "sorted"}));
}

TEST_P(id_limits, name_the_last_group_or_are_padding) {
  EXPECT_EQ(type.gather({entry::top, entry::zero}, type.top + 1, false), (floats{7, 7}));
  EXPECT_TRUE(throws_index_error([&] { type.gather({entry::zero, entry::top}, type.top, false); }, 1, {}));
  EXPECT_EQ(type.gather({entry::highest, entry::zero}, type.top + 1, true), (floats{0, 7}));
  for (const group_kind kind : {group_kind::index, group_kind::sorted_index}) {
    if (type.top > UINT16_MAX) continue;  // Or out would be large.
    EXPECT_EQ(sum(kind, {entry::zero, entry::top, entry::top}, 3, type.top + 1).back(), 2);
  }
}

TEST_P(id_limits, serve_as_offsets_of_that_many_items) {
  const auto too_far = [&] { sum(group_kind::offsets, {entry::zero, entry::highest}, 5, 1); };
  EXPECT_TRUE(throws_index_error(too_far, 1, {type.highest}));
  if (type.top > UINT32_MAX) return;  // Or the carries would be large.
  const std::vector<entry> last{entry::top, entry::top};
  EXPECT_EQ(sum(group_kind::offsets, last, type.top, 1), floats{0});
  EXPECT_TRUE(throws_index_error([&] { sum(group_kind::offsets, last, type.top - 1, 1); }, 0, {type.highest}));
}

TEST_P(id_limits, do_not_wrap_as_lengths) {
  // Two of the highest, and 1 + 1, make 0 in the type.
  const std::vector<entry> lengths{entry::highest, entry::highest, entry::one, entry::one};
  EXPECT_TRUE(throws_index_error([&] { sum(group_kind::lengths, lengths, 0, 4); }, 0, {type.highest}));
  if (type.top > UINT16_MAX) return;
  const auto top = static_cast<float>(type.top);
  EXPECT_EQ(sum(group_kind::lengths, lengths, 2 * type.top + 2, 4), (floats{top, top, 1, 1}));
}

}  // namespace
}  // namespace strew_test::stress
