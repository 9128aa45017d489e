// Devices and drivers unlike the one at hand. The linker sends some calls of the runtime through the mocks here, which
// pass them on unchanged unless a test says otherwise.

#include <map>
#include <optional>
#include <thread>

#include "cuda/device_test.cuh"

namespace strew_test {

struct mock_runtime {
  std::map<cudaDeviceAttr, int> attributes;
  std::map<const void*, cudaPointerAttributes> pointers;
  std::optional<int> device;
  bool is_full_until_trimmed = false;
  std::vector<std::size_t> trims;

  void describe(const void* address, cudaMemoryType type, void* on_device) {
    pointers[address].type = type;
    pointers[address].devicePointer = on_device;
  }
};

inline mock_runtime mock;
inline thread_local cudaMemPool_t last_pool = nullptr;

extern "C" {

decltype(cudaDeviceGetAttribute) __real_cudaDeviceGetAttribute;
decltype(cudaGetDevice) __real_cudaGetDevice;
decltype(cudaMemPoolTrimTo) __real_cudaMemPoolTrimTo;
decltype(cudaPointerGetAttributes) __real_cudaPointerGetAttributes;
cudaError_t __real_cudaMalloc(void**, std::size_t);
cudaError_t __real_cudaMallocFromPoolAsync(void**, std::size_t, cudaMemPool_t, cudaStream_t);

cudaError_t __wrap_cudaDeviceGetAttribute(int* value, cudaDeviceAttr attribute, int device) {
  if (mock.attributes.count(attribute) == 0) return __real_cudaDeviceGetAttribute(value, attribute, device);
  *value = mock.attributes.at(attribute);
  return cudaSuccess;
}

cudaError_t __wrap_cudaGetDevice(int* device) {
  if (!mock.device) return __real_cudaGetDevice(device);
  *device = *mock.device;
  return cudaSuccess;
}

cudaError_t __wrap_cudaMemPoolTrimTo(cudaMemPool_t pool, std::size_t kept) {
  mock.trims.push_back(kept);
  if (kept == 0) mock.is_full_until_trimmed = false;
  return __real_cudaMemPoolTrimTo(pool, kept);
}

cudaError_t __wrap_cudaPointerGetAttributes(cudaPointerAttributes* attributes, const void* address) {
  if (mock.pointers.count(address) == 0) return __real_cudaPointerGetAttributes(attributes, address);
  *attributes = mock.pointers.at(address);
  return cudaSuccess;
}

cudaError_t __wrap_cudaMalloc(void** block, std::size_t bytes) {
  return mock.is_full_until_trimmed ? cudaErrorMemoryAllocation : __real_cudaMalloc(block, bytes);
}

cudaError_t __wrap_cudaMallocFromPoolAsync(void** block, std::size_t bytes, cudaMemPool_t pool, cudaStream_t stream) {
  last_pool = pool;
  if (mock.attributes.count(cudaDevAttrMemoryPoolsSupported) > 0) return cudaErrorNotSupported;
  if (mock.is_full_until_trimmed) return cudaErrorMemoryAllocation;
  return __real_cudaMallocFromPoolAsync(block, bytes, pool, stream);
}

}  // extern "C"

namespace {

class runtime : public device_test {
 protected:
  void SetUp() override {
    device_test::SetUp();
    if (IsSkipped()) return;
    mock = {};
    items.emplace(device(), floats{1, 2, 4});
    offsets.emplace(device(), ints{0, 2, 3});
    out.emplace(device(), floats(2));
  }

  void TearDown() override {
    mock = {};
    device_test::TearDown();
  }

  static auto queue() { return strew::cuda::par_nosync.on(stream()); }

  template <class Policy>
  void add(const Policy& policy, float* values = nullptr) const {
    strew::segment_csr(policy, strew::view(values != nullptr ? values : items->data(), {3}), offsets->view(),
                       out->view());
  }

  std::size_t scratch_bytes() const {
    return strew::cuda::scratch_bytes([&](const auto& policy) { add(policy); });
  }

  void expect_sums() const {
    wait();
    EXPECT_EQ(out->read(), (floats{3, 4}));
    assign(*out, floats(2));
  }

  static std::uint64_t threshold_of(cudaMemPool_t pool) {
    std::uint64_t threshold = 1;
    require(cudaMemPoolGetAttribute(pool, cudaMemPoolAttrReleaseThreshold, &threshold));
    return threshold;
  }

  std::optional<buffer<float>> items;
  std::optional<buffer<int>> offsets;
  std::optional<buffer<float>> out;
};

TEST_F(runtime, scratch_comes_from_one_pool_that_keeps_it_until_it_is_trimmed) {
  add(queue());
  expect_sums();
  cudaMemPool_t own = last_pool;
  cudaMemPool_t standard = nullptr;
  require(cudaDeviceGetDefaultMemPool(&standard, 0));
  ASSERT_NE(own, nullptr);
  EXPECT_EQ(threshold_of(own), UINT64_MAX);
  EXPECT_EQ(threshold_of(standard), 0U);

  strew::cuda::trim_scratch(1000);
  strew::cuda::trim_scratch();
  EXPECT_EQ(mock.trims, (std::vector<std::size_t>{1000, 0}));
  std::uint64_t reserved = 1;
  require(cudaMemPoolGetAttribute(own, cudaMemPoolAttrReservedMemCurrent, &reserved));
  EXPECT_EQ(reserved, 0U);

  add(strew::cuda::par);
  expect_sums();
  EXPECT_EQ(last_pool, own);
}

TEST_F(runtime, the_pool_gives_its_memory_back_when_an_allocation_fails) {
  add(queue());
  expect_sums();
  mock.is_full_until_trimmed = true;
  add(queue());
  expect_sums();
  mock.is_full_until_trimmed = true;
  EXPECT_EQ(strew::make_plan(queue(), strew::by_size(2, 3)).group_count(), 3);
  EXPECT_EQ(mock.trims.size(), 2U);
}

TEST_F(runtime, a_device_without_pools_works_and_needs_a_buffer_only_for_graphs) {
  mock.attributes[cudaDevAttrMemoryPoolsSupported] = 0;
  add(strew::cuda::par);
  expect_sums();
  add(queue());
  expect_sums();

  const std::size_t bytes = scratch_bytes();
  const auto block = place(std::vector<char>(bytes));
  replay(capture([&] {
    EXPECT_TRUE(throws_cuda_error([&] { add(queue()); }, cudaErrorStreamCaptureUnsupported, ".with(buffer, bytes)"));
    add(queue().with(block.data(), bytes));
  }));
  expect_sums();
}

TEST_F(runtime, registered_memory_serves_only_where_the_device_has_the_same_address_for_it) {
  floats host{1, 2, 4};
  require(cudaHostRegister(host.data(), 3 * sizeof(float), cudaHostRegisterMapped));
  float* mapped = nullptr;
  require(cudaHostGetDevicePointer(&mapped, host.data(), 0));
  add(queue(), mapped);
  expect_sums();

  mock.describe(host.data(), cudaMemoryTypeHost, items->data());
  EXPECT_TRUE(refuses_host_memory("items", [&] { add(queue(), host.data()); }));
  require(cudaHostUnregister(host.data()));
}

TEST_F(runtime, pageable_memory_serves_only_a_device_that_reaches_it) {
  mock.describe(items->data(), cudaMemoryTypeUnregistered, nullptr);
  mock.attributes[cudaDevAttrPageableMemoryAccess] = 0;
  EXPECT_TRUE(refuses_host_memory("items", [&] { add(queue()); }));
  mock.attributes[cudaDevAttrPageableMemoryAccess] = 1;
  add(queue());
  expect_sums();
}

TEST_F(runtime, a_capture_takes_its_own_allocations_whether_or_not_the_runtime_knows_them) {
  mock.attributes[cudaDevAttrPageableMemoryAccess] = 0;
  floats host(3);
  for (const bool is_known : {true, false}) {
    replay(capture([&] {
      float* copy = nullptr;
      require(cudaMallocAsync(&copy, 3 * sizeof(float), stream()));
      require(cudaMemcpyAsync(copy, items->data(), 3 * sizeof(float), cudaMemcpyDeviceToDevice, stream()));
      if (!is_known) mock.describe(copy, cudaMemoryTypeUnregistered, nullptr);
      EXPECT_NO_THROW(add(queue(), copy));
      EXPECT_TRUE(refuses_host_memory("items", [&] { add(queue(), host.data()); }));
      require(cudaFreeAsync(copy, stream()));
    }));
    expect_sums();
  }
}

// The other device's slot is new, so this is also its first use, while another thread captures.
TEST_F(runtime, each_device_keeps_its_own_fault) {
  const std::size_t bytes = scratch_bytes();
  const auto block = place(std::vector<char>(bytes));
  const auto policy = queue().with(block.data(), bytes);
  assign(*offsets, ints{0, 3, 2});
  mock.device = 1;
  require(cudaStreamBeginCapture(cudaStreamPerThread, cudaStreamCaptureModeGlobal));
  std::thread([&] { EXPECT_NO_THROW(add(policy)); }).join();
  cudaGraph_t empty = nullptr;
  require(cudaStreamEndCapture(cudaStreamPerThread, &empty));
  require(cudaGraphDestroy(empty));
  wait();
  assign(*offsets, ints{0, 2, 3});

  mock.device = 0;
  add(policy);
  expect_sums();
  mock.device = 1;
  EXPECT_TRUE(throws_index_error([&] { add(policy); }, 2, {"offsets[2] = 2"}));
}

}  // namespace
}  // namespace strew_test
