#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>
#include <vector>

#include "strew/core/view.hpp"
#include "support/backend.hpp"
#include "support/tensor.hpp"

namespace strew_test {

// An array in a back end's memory, for tests that call the library directly.
template <class T>
class buffer {
 public:
  buffer(const backend& owner, const std::vector<T>& values)
      : owner_(&owner), size_(values.size()), memory_(owner.allocate(size_ * sizeof(T))) {
    owner.upload(data(), values.data(), size_ * sizeof(T));
  }

  T* data() const { return static_cast<T*>(memory_.get()); }
  T* begin() const { return data(); }
  T* end() const { return data() + size_; }

  strew::view<T> view() const { return view({static_cast<std::int64_t>(size_)}); }
  strew::view<T> view(const shape& extents) const { return strew::view(data(), extents); }

  std::vector<T> read() const {
    std::vector<T> values(size_);
    owner_->download(values.data(), data(), size_ * sizeof(T));
    return values;
  }

 private:
  const backend* owner_;
  std::size_t size_;
  std::shared_ptr<void> memory_;
};

}  // namespace strew_test
