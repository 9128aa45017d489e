// order_free() gives the same bits on both back ends.

#include "cuda/device_test.cuh"
#include "support/order_free_problem.hpp"

namespace strew_test {
namespace {

using device_order_free = device_test;

TEST_F(device_order_free, gives_shuffled_items_the_bits_that_the_cpu_gives_sorted_ones) {
  random_source random("both back ends");
  for (const order_free_shape& size :
       {order_free_shape{1, 4000, 200, 1, 0.5}, {1, 900, 40, 4}, {1, 500, 30, 24, 0.5}}) {
    const order_free_problem task(random, size, true, float_exponents);
    floats items = task.items<float>();
    floats on_cpu(task.outputs());
    strew::segment_csr(strew::seq, strew::view(items, {size.n, size.width}), task.offsets(),
                       strew::view(on_cpu, {size.m, size.width}), strew::options().order_free());

    longs ids = task.ids;
    for (std::int64_t i = size.n - 1; i > 0; --i) {
      const std::int64_t other = random.between(0, i - 1);
      const auto row = [&](std::int64_t k) { return items.begin() + k * size.width; };
      std::swap(ids[to_size(i)], ids[to_size(other)]);
      std::swap_ranges(row(i), row(i + 1), row(other));
    }
    const auto on_device = place(floats(task.outputs()));
    strew::scatter(strew::cuda::par, place(items).view({size.n, size.width}), place(ids).view(),
                   on_device.view({size.m, size.width}), strew::options().order_free());
    EXPECT_TRUE(are_same_bits(on_device.read(), on_cpu)) << task;
  }
}

}  // namespace
}  // namespace strew_test
