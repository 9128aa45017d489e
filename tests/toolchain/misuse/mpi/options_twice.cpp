// Stops at: options are given twice

#include <strew/mpi.hpp>

void misuse(strew::view<float> items, strew::view<float> out, const strew::options& opts) {
  strew::mpi::all_reduce(MPI_COMM_WORLD, strew::seq, items, strew::by_size(2), out, opts, opts);
}
