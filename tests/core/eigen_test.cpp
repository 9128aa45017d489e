// Eigen's arrays as arguments. All are floats and ints, so that the calls share few kernels.

#include <Eigen/Core>
#include <unsupported/Eigen/CXX11/Tensor>
#include <vector>

#include "core/has_shape.hpp"
#include "strew/strew.hpp"

namespace strew_test {
namespace {

using Eigen::MatrixXf;
using row_major = Eigen::Matrix<float, Eigen::Dynamic, Eigen::Dynamic, Eigen::RowMajor>;

MatrixXf three_by_four() { return MatrixXf{{1, 2, 3, 4}, {10, 20, 30, 40}, {100, 200, 300, 400}}; }

TEST(eigen, arrays_have_their_shape_and_strides) {
  MatrixXf m = three_by_four();
  const row_major by_rows = m;
  const Eigen::Ref<const MatrixXf> ref = m.topRows(2);
  using strided = Eigen::Map<MatrixXf, 0, Eigen::Stride<6, 2>>;
  EXPECT_TRUE(has_shape(strew::view(m), {3, 4}, {1, 3}));
  EXPECT_TRUE(has_shape(strew::view(by_rows), {3, 4}, {4, 1}));
  EXPECT_TRUE(has_shape(strew::view(m.array()), {3, 4}, {1, 3}));
  EXPECT_TRUE(has_shape(strew::view(m.transpose()), {4, 3}, {3, 1}));
  EXPECT_TRUE(has_shape(strew::view(m.row(1)), {4}, {3}));
  EXPECT_TRUE(has_shape(strew::view(m.row(1).transpose().tail(2)), {2}, {3}));
  EXPECT_TRUE(has_shape(strew::view(by_rows.col(1)), {3}, {4}));
  EXPECT_TRUE(has_shape(strew::view(m.diagonal()), {3}, {4}));
  EXPECT_TRUE(has_shape(strew::view(m.block(1, 1, 1, 3)), {1, 3}, {1, 3}));
  EXPECT_TRUE(has_shape(strew::view(m(Eigen::seqN(0, 2), 1)), {2}, {1}));
  EXPECT_TRUE(has_shape(strew::view(ref), {2, 4}, {1, 3}));
  EXPECT_TRUE(has_shape(strew::view(strided(m.data(), 3, 2)), {3, 2}, {2, 6}));
  EXPECT_EQ(strew::view(m.block(1, 1, 2, 2)).data(), &m(1, 1));
  EXPECT_EQ(strew::view(MatrixXf(0, 3)).extent(1), 3);
}

TEST(eigen, tensors_have_their_order) {
  EXPECT_TRUE(has_shape(strew::view(Eigen::Tensor<float, 3>(2, 3, 4)), {2, 3, 4}, {1, 2, 6}));
  EXPECT_TRUE(has_shape(strew::view(Eigen::Tensor<float, 3, Eigen::RowMajor>(2, 3, 4)), {2, 3, 4}, {12, 4, 1}));
}

TEST(eigen, a_view_never_reads_columns_as_rows) {
  const MatrixXf m = three_by_four().transpose();
  EXPECT_TRUE(has_shape(strew::view(m, {4, 3}), {4, 3}, {1, 4}));
  EXPECT_TRUE(has_shape(strew::view(m.transpose(), {6, 2}), {6, 2}, {2, 1}));
  EXPECT_TRUE(throws_shape_error([&] { strew::view(m, {6, 2}); }, {"[4, 3]", "[1, 4]"}));
}

TEST(eigen, rows_serve_as_items_ids_and_out) {
  const MatrixXf items = three_by_four();
  const Eigen::MatrixXi ids{{0, 0, 1, 1}, {7, 7, 7, 7}};
  MatrixXf out = MatrixXf::Zero(2, 2);
  strew::scatter(strew::par, items.row(0), ids.row(0), out.row(1));
  EXPECT_EQ(out, (MatrixXf{{0, 0}, {3, 7}}));
}

TEST(eigen, matrices_of_either_order_go_together) {
  MatrixXf items = three_by_four();
  row_major out = row_major::Zero(3, 3);
  strew::scatter(strew::par, items.transpose(), Eigen::Vector4i(0, 1, 1, 0), out.bottomRows(2));
  EXPECT_EQ(out, (row_major{{0, 0, 0}, {5, 50, 500}, {5, 50, 500}}));
  EXPECT_TRUE(throws_shape_error(
      [&] { strew::scatter(strew::par, items.row(0), Eigen::Vector4i(0, 1, 1, 0), items.col(0)); }, {"overlaps"}));
}

TEST(eigen, temporaries_serve_as_a_table_ids_and_weights) {
  const MatrixXf weights{{1, 2, -1}, {7, 7, 7}};
  const auto items = strew::weighted(strew::gathered(three_by_four(), Eigen::Vector3i(2, 0, 1)), weights.row(0));
  MatrixXf out(2, 4);
  strew::reduce(strew::par, items, strew::by_index((Eigen::VectorXi{{1, 1, 2}}.array() - 1).eval()), out);
  EXPECT_EQ(out, (MatrixXf{{102, 204, 306, 408}, {-10, -20, -30, -40}}));
}

TEST(eigen, blocks_and_maps_are_not_held) {
  Eigen::MatrixXi ids = Eigen::MatrixXi::Zero(2, 2);
  EXPECT_EQ(strew::by_index(ids.row(0)).owner, nullptr);
  EXPECT_EQ(strew::by_index(ids.transpose()).owner, nullptr);
  EXPECT_EQ(strew::by_index(Eigen::Map<Eigen::VectorXi>(ids.data(), 4)).owner, nullptr);
}

}  // namespace
}  // namespace strew_test
