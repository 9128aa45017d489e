// CUDA's own types, Thrust's containers and iterators, and device lambdas.

#include <cuda_bf16.h>
#include <cuda_fp16.h>
#include <thrust/device_allocator.h>
#include <thrust/device_vector.h>
#include <thrust/functional.h>
#include <thrust/host_vector.h>
#include <thrust/iterator/constant_iterator.h>
#include <thrust/iterator/counting_iterator.h>
#include <thrust/iterator/permutation_iterator.h>
#include <thrust/iterator/reverse_iterator.h>
#include <thrust/iterator/transform_iterator.h>
#include <thrust/iterator/transform_output_iterator.h>
#include <thrust/iterator/zip_iterator.h>

#include <cuda/std/complex>

#include "cuda/device_test.cuh"

namespace strew_test {

// A vector's iterators must share the kernels of pointers.
static_assert(strew::detail::is_contiguous_on_device<thrust::device_vector<float>::iterator>::value);
static_assert(strew::detail::is_contiguous_on_device<thrust::device_vector<float>::const_iterator>::value);
static_assert(!strew::detail::is_contiguous_on_device<thrust::device_vector<float>::reverse_iterator>::value);
static_assert(!strew::detail::is_contiguous_on_device<thrust::reverse_iterator<thrust::device_ptr<float>>>::value);

// Extended lambdas need a named function around them.
void largest_magnitudes(strew::view<float> items, strew::view<float> out) {
  const auto larger = [] __device__(float a, float b) { return fmaxf(fabsf(a), fabsf(b)); };
  strew::reduce(strew::cuda::par, items, strew::by_size(2), out, strew::monoid(larger, 0.0F));
}

struct add_parts {
  template <class Parts>
  __host__ __device__ int operator()(const Parts& parts) const {
    return static_cast<int>(thrust::get<0>(parts)) + static_cast<int>(thrust::get<1>(parts));
  }
};

// The host may not call its subscript.
struct device_span {
  float* first;

  float* data() const { return first; }
  static std::size_t size() { return 4; }
  __device__ float& operator[](std::size_t k) const { return first[k]; }
};

struct modulo_three {
  __host__ __device__ int operator()(int i) const { return i % 3; }
};

namespace {

using strew::cuda::par;

class thrust_types : public device_test {
 protected:
  template <class T>
  static std::vector<T> read(const thrust::device_vector<T>& values) {
    std::vector<T> copy(values.size());
    thrust::copy(values.begin(), values.end(), copy.begin());
    return copy;
  }
};

TEST_F(thrust_types, device_vectors_their_iterators_and_their_allocator) {
  const thrust::device_vector<float> items(floats{1, 2, 4, 8});
  const thrust::device_vector<int> ids(ints{1, 0, 1, 0});
  thrust::device_vector<float> out(floats(2));
  strew::scatter(par.with(thrust::device_allocator<char>()), items, ids, out);
  EXPECT_EQ(read(out), (floats{10, 5}));
  strew::scatter(par, strew::view(items, {2, 2}), strew::view(ids.data(), {2}), strew::view(out, {1, 2}),
                 strew::options().skip_out_of_range());
  EXPECT_EQ(read(out), (floats{4, 8}));
  strew::scatter(par, items.begin(), items.end() - 1, ids.begin(), out.begin(), out.end());
  EXPECT_EQ(read(out), (floats{2, 5}));

  // Those iterators are known for pointers, so overlap is seen.
  EXPECT_TRUE(throws_shape_error(
      [&] { strew::scatter(par, out.begin(), out.end(), ids.begin(), out.begin(), out.end()); }, {"overlap"}));
}

TEST_F(thrust_types, fancy_iterators_as_items_ids_and_out) {
  const auto ones = thrust::make_constant_iterator(1);
  const auto ids = thrust::make_transform_iterator(thrust::make_counting_iterator(0), modulo_three{});
  thrust::device_vector<int> counts(ints(3));
  strew::scatter(par, ones, ones + 1000, ids, counts.rbegin(), counts.rend());
  EXPECT_EQ(read(counts), (ints{333, 333, 334}));
  const auto too_few_groups = [&] { strew::scatter(par, ones, ones + 9, ids, counts.rbegin(), counts.rbegin() + 2); };
  EXPECT_TRUE(throws_index_error(too_few_groups, 2, {"index"}));

  const thrust::device_vector<float> table(floats{2, 6, 40});
  const thrust::device_vector<int> rows(ints{1, 0, 2, 2});
  const thrust::device_vector<int> offsets(ints{0, 2, 4});
  thrust::device_vector<float> out(floats(2));
  const auto looked_up = thrust::make_permutation_iterator(table.begin(), rows.begin());
  strew::segment_csr(par, looked_up, looked_up + 4, offsets.begin(), offsets.end(), out.begin(),
                     strew::monoid(thrust::maximum<float>{}, 0.0F));
  EXPECT_EQ(read(out), (floats{6, 40}));
}

TEST_F(thrust_types, iterators_over_host_memory_are_refused_by_name) {
  if (reaches_pageable_memory()) GTEST_SKIP() << "this device reaches all host memory";
  thrust::host_vector<int> host(ints(2));
  const thrust::device_vector<int> zeros(ints(2));
  thrust::device_vector<int> out(ints(2));
  const auto refused = [](const std::string& name, auto items, auto ids, auto sums) {
    return refuses_host_memory(name, [&] { strew::scatter(par, items, items + 2, ids, sums, sums + 2); });
  };
  const auto adapted = thrust::make_transform_iterator(host.begin(), modulo_three{});
  EXPECT_TRUE(refused("items", adapted, zeros.begin(), out.begin()));
  EXPECT_TRUE(refused("index", zeros.begin(), host.begin(), out.begin()));
  EXPECT_TRUE(refused("out", zeros.begin(), zeros.begin(), host.rbegin()));

  const auto zipped_ids = [&](const int* second) {
    const auto ids = thrust::make_transform_iterator(thrust::make_zip_iterator(zeros.begin(), second), add_parts{});
    return refused("index", zeros.begin(), ids, out.begin());
  };
  EXPECT_TRUE(zipped_ids(host.data()));
  EXPECT_STREQ(zipped_ids(zeros.data().get()).message(), "it threw nothing");
}

TEST_F(thrust_types, an_out_that_cannot_be_read) {
  const thrust::device_vector<int> items(ints{1, 2, 4, 8});
  const thrust::device_vector<int> ids(ints{1, 0, 1, 0});
  thrust::device_vector<int> out(ints(2));
  const auto sink = thrust::make_transform_output_iterator(out.begin(), modulo_three{});
  const auto add = [&](const strew::options& asked) {
    strew::scatter(par, items.begin(), items.end(), ids.begin(), sink, sink + 2, strew::sum{}, asked);
  };
  add({});
  EXPECT_TRUE(throws_error([&] { add(strew::options().include_self()); }, {"include_self()", "can be read"}));
  EXPECT_EQ(read(out), (ints{1, 2}));
}

// Its namespace has a bit_cast too.
TEST_F(thrust_types, complex_numbers_of_libcudacxx) {
  using complex = cuda::std::complex<float>;
  const auto items = place(std::vector<complex>{{1, 2}, {4, 8}});
  const auto out = place(std::vector<complex>(1));
  strew::reduce(par, items.view(), strew::by_size(2), out.view());
  EXPECT_TRUE(out.read()[0] == complex(5, 10));
}

TEST_F(thrust_types, temporary_device_vectors_are_kept_alive) {
  const auto items = strew::view(thrust::device_vector<float>(floats{1, 2, 4, 8}), {4});
  const auto groups = strew::by_index(thrust::device_vector<int>(ints{1, 0, 1, 0}));
  thrust::device_vector<float> out(floats(2));
  strew::reduce(par, items, groups, out);
  EXPECT_EQ(read(out), (floats{10, 5}));
}

TEST_F(thrust_types, a_span_with_a_device_subscript) {
  const auto items = place(floats{1, 2, 4, 8});
  const auto ids = place(ints{1, 0, 1, 0});
  const auto out = place(floats(2));
  strew::reduce(par, device_span{items.view().data()}, strew::by_index(ids.view()), out.view());
  EXPECT_EQ(out.read(), (floats{10, 5}));
}

TEST_F(thrust_types, a_device_lambda) {
  const auto out = place(floats(2));
  largest_magnitudes(place(floats{1, -3, 2, 1}).view(), out.view());
  EXPECT_EQ(out.read(), (floats{3, 2}));
}

TEST_F(thrust_types, half_and_bfloat16_accumulate_in_float) {
  const auto ones = place(std::vector<__half>(5000 * 8, __float2half(1)));
  const auto sums = place(std::vector<__nv_bfloat16>(8));
  strew::reduce(par, ones.view({5000, 8}), strew::by_size(5000), sums.view({1, 8}));
  for (const __nv_bfloat16 sum : sums.read()) EXPECT_EQ(__bfloat162float(sum), 4992);  // The nearest to 5000
}

}  // namespace
}  // namespace strew_test
