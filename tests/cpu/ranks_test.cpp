// Both ways to rank the distinct ids, on the same ids. A call takes only one, by its sizes.

#include <gtest/gtest.h>

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <vector>

#include "cpu/policies.hpp"
#include "strew/cpu/ids/id_set.hpp"
#include "strew/cpu/ids/id_sorter.hpp"
#include "support/random.hpp"

namespace strew_test {
namespace {

struct ranking {
  static constexpr std::int64_t beyond = 1 << 30;

  std::vector<std::int64_t> ranks;
  std::vector<std::int64_t> distinct;
};

ranking plain_ranking(const std::vector<std::int64_t>& ids, std::int64_t m) {
  ranking result;
  std::vector<std::int64_t>& distinct = result.distinct;
  for (const std::int64_t id : ids) {
    if (id >= 0 && id < m) distinct.push_back(id);
  }
  std::sort(distinct.begin(), distinct.end());
  distinct.erase(std::unique(distinct.begin(), distinct.end()), distinct.end());
  for (const std::int64_t id : ids) {
    const std::int64_t rank = std::lower_bound(distinct.begin(), distinct.end(), id) - distinct.begin();
    result.ranks.push_back(id < 0 ? -1 : id < m ? rank : ranking::beyond);
  }
  return result;
}

// Ranks a line of other ids first, which must leave no trace.
template <class Ranker>
ranking ranking_by(const std::vector<std::int64_t>& ids, std::int64_t m, int threads) {
  namespace detail = strew::detail;
  const std::int64_t n = length(ids);
  std::vector<std::int64_t> lines(ids.size(), m / 3);
  lines.insert(lines.end(), ids.begin(), ids.end());
  const detail::grouping how{detail::group_kind::index, {2, {2, n}, {n, 1}}, 1, n, m, 0, true};
  const auto index = detail::cpu::packed_ids(how, how.kind, lines.data(), n);

  scratch_meter meter;
  const auto backwards = [](std::int64_t workers, const auto& work) { run_backwards(workers, work); };
  const auto policy = strew::par.threads(threads).on(backwards).with(metered_allocator<char>(meter));
  auto scope = detail::access::inside(policy).open();
  scope.context().memory.close_buffer();  // The meter fills its blocks with garbage.

  Ranker ranker(scope.context(), index);
  ranking result{std::vector<std::int64_t>(ids.size()), std::vector<std::int64_t>(to_size(std::min(n, m)))};
  const auto rank = [&](std::int64_t line) {
    return ranker.rank(index.line(line), result.ranks.data(), result.distinct.data(), ranking::beyond);
  };
  rank(0);
  result.distinct.resize(to_size(rank(1)));
  return result;
}

void expect_plain_ranking(const std::vector<std::int64_t>& ids, std::int64_t m, int threads) {
  SCOPED_TRACE(testing::Message() << ids.size() << " ids below " << m << " on " << threads << " threads");
  const ranking expected = plain_ranking(ids, m);
  for (const ranking& actual : {ranking_by<strew::detail::cpu::id_set>(ids, m, threads),
                                ranking_by<strew::detail::cpu::id_sorter>(ids, m, threads)}) {
    EXPECT_TRUE(actual.distinct == expected.distinct);
    EXPECT_TRUE(actual.ranks == expected.ranks);
  }
}

TEST(host_ranks, at_the_ends_of_words_and_of_the_range) {
  for (const std::int64_t m : {0, 1, 63, 64, 65, 128, 129}) {
    expect_plain_ranking({m, 64, -1, 0, m - 1, 63, 127, INT64_MAX, 128, 63, INT64_MIN}, m, 1);
    expect_plain_ranking({-1, m}, m, 1);
    std::vector<std::int64_t> every;
    for (std::int64_t id = m; id >= 0; --id) every.push_back(id);
    expect_plain_ranking(every, m, 1);
  }
}

// The set has a copy for each thread, then fewer, then one. The sort takes one pass, then two, then three.
TEST(host_ranks, on_several_threads) {
  constexpr std::int64_t n = 100'001;
  random_source random("ranks");
  for (const std::int64_t m : {std::int64_t{1000}, 35 * n, 100 * n}) {
    std::vector<std::int64_t> ids(n);
    for (std::int64_t& id : ids) id = random.between(-m / 100, m + m / 100);
    expect_plain_ranking(ids, m, 7);
  }
}

}  // namespace
}  // namespace strew_test
