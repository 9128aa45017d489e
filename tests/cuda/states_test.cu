// The size of a reducer's state decides how long the narrow kernel's runs are, and whether it serves at all.

#include <cstdint>

#include "cuda/device_test.cuh"

namespace strew_test {
namespace {

// Counts the items by their remainders, and gives their number plus the sum of the remainders.
template <int Bins, class Count>
struct histogram {
  struct state {
    Count of[Bins];
  };

  STREW_HOST_DEVICE state identity() const { return {}; }
  STREW_HOST_DEVICE state lift(int item, std::int64_t /*position*/) const {
    state one{};
    for (int k = 0; k < Bins; ++k) one.of[k] = item % Bins == k ? 1 : 0;
    return one;
  }
  STREW_HOST_DEVICE state combine(state a, const state& b) const {
    for (int k = 0; k < Bins; ++k) a.of[k] = static_cast<Count>(a.of[k] + b.of[k]);
    return a;
  }
  STREW_HOST_DEVICE int finish(const state& all, std::int64_t count) const {
    auto total = static_cast<int>(count);
    for (int k = 0; k < Bins; ++k) total += k * all.of[k];
    return total;
  }
};

class state_sizes : public device_test {
 protected:
  // Bags of 0 to 60 look-ups, with one of 3,000 among them. Row 5 is padding.
  template <int Bins, class Count>
  static void expect_right_bags(int width) {
    constexpr int rows = 97;
    ints table(to_size(rows * width));
    for (std::size_t k = 0; k < table.size(); ++k) table[k] = static_cast<int>(k * k % 1009);
    ints offsets{0};
    ints ids;
    ints expected;
    for (int bag = 0; bag < 120; ++bag) {
      expected.resize(expected.size() + to_size(width));
      for (int k = 0; k < (bag == 50 ? 3000 : bag * bag % 61); ++k) {
        ids.push_back((7 * k + bag) % rows);
        for (int column = 0; column < width && ids.back() != 5; ++column)
          expected[to_size(bag * width + column)] += 1 + table[to_size(ids.back() * width + column)] % Bins;
      }
      offsets.push_back(static_cast<int>(ids.size()));
    }
    const auto out = place(ints(expected.size()));
    strew::embedding_bag(strew::cuda::par, place(table).view({rows, width}), strew::padded(place(ids).view(), 5),
                         strew::by_offsets(place(offsets).view()), out.view({120, width}), histogram<Bins, Count>{});
    EXPECT_EQ(out.read(), expected) << sizeof(Count) * Bins << " bytes, width " << width;
  }
};

TEST_F(state_sizes, need_not_be_whole_words_nor_fit_in_shared_memory) {
  for (const int width : {1, 3}) {
    expect_right_bags<33, std::uint16_t>(width);  // Runs of one step
    expect_right_bags<17, std::int64_t>(width);   // The wide kernel
  }
}

}  // namespace
}  // namespace strew_test
