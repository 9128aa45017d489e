// Arguments keep a temporary alive that owns its elements, and only refer to any other array.

#include <gtest/gtest.h>

#include <array>
#include <cstddef>
#include <cstdint>
#include <functional>
#include <initializer_list>
#include <memory>
#include <utility>
#include <vector>

#include "strew/strew.hpp"

namespace strew_test {
namespace {

// Cannot be copied. Its elements are freed with it, and `alive` counts the arrays that still have theirs.
template <class T>
class counted_array {
 public:
  counted_array(int& alive, std::size_t size)
      : elements_(new T[size](),
                  [&alive](const T* elements) {
                    delete[] elements;
                    --alive;
                  }),
        size_(size) {
    ++alive;
  }

  T* data() const { return elements_.get(); }
  std::size_t size() const { return size_; }

 private:
  std::unique_ptr<T, std::function<void(T*)>> elements_;
  std::size_t size_;
};

class temporaries : public testing::Test {
 protected:
  counted_array<int> ids() { return {alive_, 4}; }
  counted_array<float> values() { return {alive_, 4}; }
  counted_array<std::uint8_t> table() { return {alive_, 12}; }

  // How many arrays a copy of make() keeps alive, or -1 if any outlives it.
  template <class Make>
  int kept_by(const Make& make) {
    auto original = std::make_unique<decltype(make())>(make());
    auto copy = std::make_unique<decltype(make())>(*original);
    original.reset();
    const int kept = alive_;
    copy.reset();
    return alive_ == 0 ? kept : -1;
  }

 private:
  int alive_ = 0;
};

TEST_F(temporaries, live_as_long_as_a_view_or_groups) {
  EXPECT_EQ(kept_by([&] { return strew::view(values()); }), 1);
  EXPECT_EQ(kept_by([&] { return strew::view(values(), {2}, {2}); }), 1);
  EXPECT_EQ(kept_by([&] { return strew::view<const float>(strew::view(strew::view(values(), {2, 2}), {4})); }), 1);
  EXPECT_EQ(kept_by([&] { return strew::by_index(ids()); }), 1);
  EXPECT_EQ(kept_by([&] { return strew::by_index(strew::padded(ids(), 0), 2); }), 1);
  EXPECT_EQ(kept_by([&] { return strew::by_sorted_index(ids()); }), 1);
  EXPECT_EQ(kept_by([&] { return strew::by_sorted_index(strew::view(ids(), {2, 2}), 2); }), 1);
  EXPECT_EQ(kept_by([&] { return strew::by_offsets(ids()); }), 1);
  EXPECT_EQ(kept_by([&] { return strew::by_starts(ids()); }), 1);
  EXPECT_EQ(kept_by([&] { return strew::by_lengths(ids()); }), 1);
  EXPECT_EQ(kept_by([&] { return strew::by_key(ids()); }), 1);
  EXPECT_EQ(kept_by([&] { return strew::by_key(strew::padded(ids(), 0)); }), 1);
}

TEST_F(temporaries, live_as_long_as_lazy_items) {
  EXPECT_EQ(kept_by([&] { return strew::weighted(strew::gathered(values(), strew::padded(ids(), 0)), values()); }), 3);
  EXPECT_EQ(kept_by([&] { return strew::expanded(values(), strew::by_index(ids())); }), 2);
  EXPECT_EQ(kept_by([&] { return strew::transformed(std::plus{}, values(), values()); }), 2);
  EXPECT_EQ(kept_by([&] { return strew::gathered(strew::quantized8(table(), 1, 4), ids()); }), 2);
  EXPECT_EQ(kept_by([&] { return strew::quantized4(strew::view(table(), {2, 6}), 2, 4); }), 1);
}

TEST_F(temporaries, live_as_long_as_lists_of_outputs) {
  EXPECT_EQ(kept_by([&] { return strew::outputs(values(), strew::outputs(values(), ids())); }), 3);
  EXPECT_EQ(kept_by([&] { return strew::with_old(strew::outputs(values(), ids()), values()); }), 3);
  EXPECT_EQ(kept_by([&] { return strew::compact(ids(), values(), ids()); }), 3);
}

TEST_F(temporaries, serve_in_a_later_call) {
  const auto make_const = []() -> std::add_const_t<std::vector<float>> { return {1, 2, 4, 8}; };
  const auto items = strew::view(make_const(), {4});
  const auto on_the_heap = strew::by_index(std::vector<int>{1, 0, 1, 0});
  const auto in_place = strew::by_index(std::array<int, 4>{0, 0, 0, 1});
  const auto by_keys =
      strew::by_index(strew::make_plan(strew::seq, strew::by_key(std::vector<int>{3, 0, 2, 1})).keys());
  std::vector<float> out(4);
  strew::reduce(strew::seq, items, on_the_heap, out);
  EXPECT_EQ(out, (std::vector<float>{10, 5, 0, 0}));
  strew::reduce(strew::seq, items, in_place, out);
  EXPECT_EQ(out, (std::vector<float>{7, 8, 0, 0}));
  strew::reduce(strew::seq, items, by_keys, out);
  EXPECT_EQ(out, (std::vector<float>{1, 2, 4, 8}));
}

TEST_F(temporaries, of_the_language_are_copied) {
  struct {
    int ids[4] = {1, 0, 1, 0};
  } holder;
  const auto from_an_array = strew::by_index(static_cast<int(&&)[4]>(holder.ids));
  const auto make_view = [](float last) { return strew::view(std::initializer_list<float>{1, 2, 4, last}); };
  const auto from_a_list = make_view(8);
  make_view(0);
  holder.ids[0] = 0;
  std::vector<float> out(2);
  strew::reduce(strew::seq, from_a_list, from_an_array, out);
  EXPECT_EQ(out, (std::vector<float>{10, 5}));
}

TEST_F(temporaries, are_moved_and_no_other_array_is_held) {
  struct span {
    int* first;
    int* data() const { return first; }
    static std::size_t size() { return 4; }
  };
  std::vector<int> named(4);
  int* const elements = named.data();
  EXPECT_EQ(strew::by_index(named).owner, nullptr);
  EXPECT_EQ(strew::by_index(span{elements}).owner, nullptr);
  EXPECT_EQ(strew::by_index(strew::view(named, {2, 2})).owner, nullptr);
  EXPECT_EQ(strew::view(std::move(named)).data(), elements);
}

}  // namespace
}  // namespace strew_test
