// What is special about a graph on a device: scratch, captures and launches.

#include <dlfcn.h>

#include <optional>

#include "cuda/device_test.cuh"

namespace strew_test {
namespace {

// Node k has an edge from each of the next four.
class device_graphs : public device_test {
 protected:
  static constexpr int nodes = 2500;
  static constexpr int edges = 4 * nodes;

  template <class Policy>
  static strew::graph<strew::cuda::plan> ring(const Policy& policy) {
    ints source, target;
    for (int e = 0; e < edges; ++e) {
      source.push_back((e % nodes + e / nodes + 1) % nodes);
      target.push_back(e % nodes);
    }
    return strew::make_graph(policy, place(source).view(), place(target).view(), nodes);
  }
};

TEST_F(device_graphs, are_made_in_the_scratch_that_was_measured_and_never_in_a_capture) {
  std::optional<strew::graph<strew::cuda::plan>> made;
  const std::size_t bytes = strew::cuda::scratch_bytes([&](const auto& policy) { made = ring(policy); });
  const auto x = place(floats(nodes, 1)), out = place(floats(edges));
  const auto copy_sources = [&] {
    strew::copy(strew::cuda::par, strew::gathered(x.view(), made->sources()), out.view());
  };
  EXPECT_TRUE(throws_error(copy_sources, {"made inside scratch_bytes"}));

  const auto block = place(std::vector<char>(bytes));
  made = ring(strew::cuda::par_nosync.with(block.data(), bytes));
  copy_sources();
  EXPECT_EQ(out.read(), floats(edges, 1));

  const auto ids = place(ints{0});
  capture([&] {
    const auto make = [&] { strew::make_graph(strew::cuda::par_nosync.on(stream()), ids.view(), ids.view(), 1); };
    EXPECT_TRUE(throws_cuda_error(make, cudaErrorStreamCaptureUnsupported, "make the graph beforehand"));
  });
}

TEST_F(device_graphs, take_two_operations_and_no_scratch_for_their_ids_and_can_be_captured) {
  const auto made = ring(strew::cuda::par);
  const auto x = place(floats(nodes, 2)), weights = place(floats(edges, 3)), out = place(floats(nodes));
  const auto call = [&](const auto& policy) {
    strew::embedding_bag(policy, x.view(), made.sources(), weights.view(), made.targets(), out.view());
  };
  const std::size_t bytes = strew::cuda::scratch_bytes(call);
  EXPECT_LT(bytes, to_size(edges));

  const auto block = place(std::vector<char>(bytes));
  const auto policy = strew::cuda::par_nosync.on(stream()).with(block.data(), bytes);
  replay(capture([&] { call(policy); }));
  EXPECT_EQ(out.read(), floats(nodes, 24));

  const auto reset = reinterpret_cast<void (*)()>(dlsym(RTLD_DEFAULT, "ptxsim_reset_counters"));
  const auto counter = reinterpret_cast<long long (*)(const char*)>(dlsym(RTLD_DEFAULT, "ptxsim_counter"));
  if (reset == nullptr) return;
  reset();
  call(policy);
  EXPECT_EQ(counter("launches"), 1);
  EXPECT_LE(counter("memsets"), 1);
}

}  // namespace
}  // namespace strew_test
