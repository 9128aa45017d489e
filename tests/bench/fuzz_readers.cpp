// The readers under libFuzzer: see `fuzz`. Whatever the bytes, they refuse them with the file's name or give a graph
// that is safe to use.
#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <cstdlib>
#include <string>

#include "support/fields.hpp"
#include "support/read_bags.hpp"
#include "support/read_graph.hpp"

namespace strew::bench {
namespace {

bool is_sound(const grouping& end) {
  const auto is_in_range = [&](std::int64_t id) { return id >= 0 && id < end.group_count; };
  return std::all_of(end.ids.begin(), end.ids.end(), is_in_range) && statistics_of(end).largest > 0;
}

template <class Read>
void try_reading(Read read) {
  try {
    const graph edges = read();
    if (edges.sources.ids.size() != edges.targets.ids.size()) std::abort();
    if (!is_sound(edges.sources) || !is_sound(edges.targets)) std::abort();
  } catch (const std::runtime_error& error) {
    if (!starts_with(error.what(), "input:")) std::abort();
  }
}

}  // namespace

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  const std::string bytes(data, data + size);
  try_reading([&] { return parse_graph("input", bytes); });
  try_reading([&] { return parse_graph("input", bytes, edge_columns{2, 0}, node_sets::two); });
  try_reading([&] { return parse_bags("input", bytes); });
  try_reading([&] { return parse_bags("input", bytes, true); });
  return 0;
}

}  // namespace strew::bench
