#pragma once

#include <algorithm>
#include <cstddef>
#include <new>

#include "cuda/backend.hpp"

namespace strew_test {

struct ledger {
  int blocks = 0;
  std::size_t in_use = 0;
  std::size_t peak = 0;
  bool is_exhausted = false;
};

struct counting_allocator {
  using value_type = double;
  ledger* books;

  double* allocate(std::size_t count) const {
    if (books->is_exhausted) throw std::bad_alloc();
    ++books->blocks;
    books->peak = std::max(books->peak, books->in_use += count * sizeof(double));
    void* memory = nullptr;
    require(cudaMalloc(&memory, count * sizeof(double)));
    return static_cast<double*>(memory);
  }
  void deallocate(double* memory, std::size_t count) const {
    books->in_use -= count * sizeof(double);
    cudaFree(memory);
  }
};

}  // namespace strew_test
