// A rate or a step: a number, or an array of one that is read when the update runs.
#pragma once

#include "../core/array.hpp"
#include "../core/half.hpp"

namespace strew::detail {

class parameter {
 public:
  parameter() = default;

  /// `kept` keeps an array alive that is a temporary.
  template <class Given>
  parameter(const char* name, Given&& given, [[maybe_unused]] keeper& kept) {
    if constexpr (std::is_arithmetic_v<plain_t<Given>>) {
      number_ = static_cast<double>(given);
    } else {
      const auto one = detail::as_input(kept(std::forward<Given>(given)));
      using value = typename decltype(one)::value_type;
      static_assert(std::is_arithmetic_v<value> && (sizeof(value) == 4 || sizeof(value) == 8),
                    "strew: a rate or a step is a number, or an array of one number of 32 or 64 bits.");
      if (one.shape.size() != 1) fail<shape_error>({name, " has ", one.shape.size(), " elements, but must have one"});
      address_ = one.first;
      is_wide_ = sizeof(value) == 8;
      is_integer_ = std::is_integral_v<value>;
      is_typed_for_device_ = decltype(one)::on_device;
    }
  }

  /// Null for a number.
  const void* address() const { return address_; }
  bool is_typed_for_device() const { return is_typed_for_device_; }

  STREW_DETAIL_INLINE double read() const {
    if (address_ == nullptr) return number_;
    if (is_integer_) return is_wide_ ? read_as<int64_t>() : read_as<int32_t>();
    return is_wide_ ? read_as<double>() : read_as<float>();
  }

 private:
  template <class T>
  STREW_DETAIL_INLINE double read_as() const {
    T value;
    std::memcpy(&value, static_cast<const T*>(address_), sizeof value);  // It may be `long long` for `long`.
    return static_cast<double>(value);
  }

  double number_ = 0;
  const void* address_ = nullptr;
  bool is_wide_ = false;
  bool is_integer_ = false;
  bool is_typed_for_device_ = false;
};

}  // namespace strew::detail
