// Stops at: axes or strides that strew cannot read

#include <strew/strew.hpp>

// As Boost.MultiArray has them.
struct multi_array {
  float* data();
  std::size_t size() const;
  const std::size_t* shape() const;
  const std::ptrdiff_t* strides() const;
};

void misuse(multi_array& items) { strew::view(items, {4, 3}); }
