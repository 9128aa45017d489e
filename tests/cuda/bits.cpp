// Prints hashes of sums, table gradients, trained tables and scans. Their bits change with nearly any change of order,
// and one group spans many blocks. They must be the same in every run and on every device, unless the argument is
// --any-order.

#include <cinttypes>
#include <cstdint>
#include <cstdio>
#include <string>

#include "cuda/bits.hpp"
#include "support/generators.hpp"

namespace strew_test {
namespace {

int print_hash(bool any_order) {
  const backend& where = *backends()[0];
  if (const std::string reason = where.unavailable(); !reason.empty()) {
    std::fprintf(stderr, "%s\n", reason.c_str());
    return 1;
  }
  const operation& sum = find_operation("sum_float");
  random_source random("bits");
  std::uint64_t hash = 0;
  for (const outline& sizes : {rows(120'000, 50, 1, skew::hub), rows(30'000, 50, 4, skew::hub),
                               rows(20'000, 50, 19, skew::hub), rows(12'000, 50, 64, skew::hub)}) {
    for (const group_kind kind : {group_kind::index, group_kind::offsets}) {
      problem task = random_problem(random, sum, sizes, kind);
      make_order_sensitive(random, task);
      phrasing how{kind, sizes.extents[1] == 1};  // Only a plan sorts rows so narrow, and so many take the radix sort.
      how.any_order = any_order;
      staged_call call(where, sum, std::move(task), how);
      call.run(where);
      const tensor<number> sums = call.outputs()[0];
      for (const number& value : sums.values) hash = hash_with(hash, value);
    }
  }
  std::printf("%016" PRIx64 " %016" PRIx64, hash, hash_of_table_gradients(where, any_order));
  // These ignore the option.
  if (!any_order) std::printf(" %016" PRIx64 " %016" PRIx64, hash_of_trained_tables(where), hash_of_scans(where));
  std::printf("\n");
  return 0;
}

}  // namespace
}  // namespace strew_test

int main(int argc, char** argv) { return strew_test::print_hash(argc > 1 && std::string(argv[1]) == "--any-order"); }
