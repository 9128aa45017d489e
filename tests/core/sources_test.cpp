// Arrays that have data() and size(), but are not contiguous or not row-major. Each mimics a library's members.

#include <array>
#include <cstddef>

#include "core/has_shape.hpp"
#include "support/fake_mdspan.hpp"

namespace strew_test {
namespace {

struct twelve_floats {
  float* first;

  float* data() const { return first; }
  static std::size_t size() { return 12; }
};

struct like_armadillo : twelve_floats {
  std::size_t n_rows = 4;
  std::size_t n_cols = 3;

  float& operator()(std::size_t i, std::size_t j) const { return first[i + j * n_rows]; }
  float& operator[](std::size_t k) const { return first[k]; }
};

struct like_kokkos : twelve_floats {
  static int rank() { return 2; }
  static int extent(int k) { return k == 0 ? 4 : 3; }
  static int stride(int k) { return k == 0 ? 1 : 5; }
};

struct like_xtensor : twelve_floats {
  static std::array<std::size_t, 2> shape() { return {4, 3}; }
  static std::array<std::ptrdiff_t, 2> strides() { return {6, 2}; }
  static std::size_t data_offset() { return 1; }
};

struct every_other : twelve_floats {
  float& operator[](std::size_t k) const { return first[2 * k]; }
};

struct ring : twelve_floats {
  float& operator[](std::size_t k) const { return first[(k + 5) % size()]; }
};

// Only the subscripts that are not const give an element.
struct hand_written_matrix : twelve_floats {
  static int rows() { return 4; }
  static int cols() { return 3; }
  float& operator()(int i, int j) { return first[i + j * rows()]; }
  float operator()(int i, int j) const { return first[i + j * rows()]; }
};

struct hand_written_column : twelve_floats {
  static std::size_t stride() { return 2; }
  float& operator[](std::size_t k) { return first[stride() * k]; }
  float operator[](std::size_t k) const { return first[stride() * k]; }
};

struct with_shape : twelve_floats {
  static std::array<int, 2> shape() { return {4, 3}; }
};

struct with_shape_and_subscripts : with_shape {
  float& operator()(int i, int j) const { return first[i + j * 4]; }
};

struct mapped_file : twelve_floats {
  static std::size_t data_offset() { return 8; }  // In the file
};

struct of_unknown_order : twelve_floats {
  static int rows() { return 4; }
  static int cols() { return 3; }
};

// As thrust::universal_vector has one.
struct with_fancy_pointer : twelve_floats {
  struct pointer {
    float* raw;

    float* get() const { return raw; }
    float& operator*() const { return *raw; }
    pointer operator+(int k) const { return {raw + k}; }
  };

  pointer data() const { return {first}; }
  float& operator[](std::size_t k) const { return first[k]; }
};

TEST(sources, are_measured_though_const) {
  float memory[24] = {};
  const hand_written_matrix matrix{{memory}};
  const hand_written_column column{{memory}};
  EXPECT_TRUE(has_shape(strew::view(matrix), {4, 3}, {1, 4}));
  EXPECT_TRUE(has_shape(strew::view(column), {12}, {2}));
}

TEST(sources, are_containers_where_nothing_tells_of_another_order) {
  float memory[24] = {};
  EXPECT_TRUE(has_shape(strew::view(with_shape{{memory}}), {12}, {1}));
  EXPECT_TRUE(has_shape(strew::view(with_shape{{memory}}, with_shape::shape()), {4, 3}, {3, 1}));
  EXPECT_TRUE(has_shape(strew::view(with_shape_and_subscripts{{{memory}}}, with_shape::shape()), {4, 3}, {1, 4}));
  EXPECT_TRUE(has_shape(strew::view(with_fancy_pointer{{memory}}), {12}, {1}));
  EXPECT_EQ(strew::view(mapped_file{{memory}}).data(), memory);
}

TEST(sources, of_unknown_layout_take_stated_strides) {
  float memory[24] = {};
  EXPECT_TRUE(has_shape(strew::view(of_unknown_order{{memory}}, {4, 3}, {1, 4}), {4, 3}, {1, 4}));
  EXPECT_TRUE(throws_shape_error([&] { strew::view(of_unknown_order{{memory}}, {4, 3}, {1, 5}); }, {"12 elements"}));
}

TEST(sources, are_read_in_their_own_layout) {
  float memory[24] = {};
  EXPECT_TRUE(has_shape(strew::view(like_armadillo{{memory}}), {4, 3}, {1, 4}));
  EXPECT_TRUE(has_shape(strew::view(like_kokkos{{memory}}), {4, 3}, {1, 5}));
  EXPECT_TRUE(has_shape(strew::view(like_xtensor{{memory}}), {4, 3}, {6, 2}));
  EXPECT_EQ(strew::view(like_xtensor{{memory}}).data(), memory + 1);
  EXPECT_TRUE(has_shape(strew::view(every_other{{memory}}), {12}, {2}));
  EXPECT_TRUE(throws_shape_error([&] { strew::view(ring{{memory}}); }, {"equal steps"}));
}

TEST(sources, keep_their_strides_under_their_own_extents) {
  float memory[24] = {};
  const strew::view by_columns(memory + 0, {4, 3}, {1, 4});
  EXPECT_TRUE(has_shape(strew::view(by_columns, {4, 3}), {4, 3}, {1, 4}));
  EXPECT_TRUE(has_shape(strew::view(like_armadillo{{memory}}, {4, 3}), {4, 3}, {1, 4}));
  EXPECT_TRUE(has_shape(strew::view(fake_mdspan<float>{memory, {4, 3}, {1, 4}}, {4, 3}), {4, 3}, {1, 4}));
  EXPECT_TRUE(has_shape(strew::view(like_kokkos{{memory}}, {4, 3}, {1, 5}), {4, 3}, {1, 5}));
}

TEST(sources, take_other_extents_if_row_major_and_other_strides_if_gapless) {
  float memory[24] = {};
  EXPECT_TRUE(has_shape(strew::view(strew::view(memory, {4, 6}), {3, 8}), {3, 8}, {8, 1}));
  EXPECT_TRUE(has_shape(strew::view(like_armadillo{{memory}}, {3, 4}, {4, 1}), {3, 4}, {4, 1}));
  EXPECT_TRUE(throws_shape_error([&] { strew::view(like_armadillo{{memory}}, {3, 4}); }, {"[4, 3]", "[1, 4]"}));
  EXPECT_TRUE(throws_shape_error([&] { strew::view(every_other{{memory}}, {12}, {1}); }, {"[2]"}));
}

}  // namespace
}  // namespace strew_test
