// A rate or a step: a number, or an array of one that is read when the update runs.
#pragma once

#include "../core/array.hpp"
#include "../core/half.hpp"

namespace strew::detail {

/// By its bits, which -ffast-math cannot assume away.
STREW_DETAIL_INLINE bool is_finite_number(double x) {
  uint64_t bits;
  std::memcpy(&bits, &x, sizeof bits);
  return (bits >> 52 & 0x7ff) != 0x7ff;
}

class parameter {
 public:
  parameter() = default;

  /// `kept` keeps an array alive that is a temporary.
  template <class Given, bool IsStep>
  parameter(std::bool_constant<IsStep> /*is_step*/, Given&& given, [[maybe_unused]] keeper& kept) {
    if constexpr (std::is_arithmetic_v<plain_t<Given>>) {
      check_type<plain_t<Given>, IsStep>();
      number_ = static_cast<double>(given);
    } else {
      const auto one = detail::as_input(kept(std::forward<Given>(given)));
      using value = typename decltype(one)::value_type;
      static_assert(std::is_arithmetic_v<value> && (sizeof(value) == 4 || sizeof(value) == 8),
                    "strew: a rate or a step is a number, or an array of one number of 32 or 64 bits.");
      check_type<value, IsStep>();
      if (one.shape.size() != 1)
        fail<shape_error>({IsStep ? "step" : "rate", " has ", one.shape.size(), " elements, but must have one"});
      address_ = one.first;
      is_wide_ = sizeof(value) == 8;
      is_integer_ = std::is_integral_v<value>;
      is_unsigned_ = std::is_unsigned_v<value>;
      is_typed_for_device_ = decltype(one)::on_device;
    }
  }

  /// Null for a number.
  STREW_DETAIL_INLINE const void* address() const { return address_; }
  bool is_typed_for_device() const { return is_typed_for_device_; }

  STREW_DETAIL_INLINE double read() const {
    if (address_ == nullptr) return number_;
    if (is_unsigned_) return is_wide_ ? read_as<uint64_t>() : read_as<uint32_t>();
    if (is_integer_) return is_wide_ ? read_as<int64_t>() : read_as<int32_t>();
    return is_wide_ ? read_as<double>() : read_as<float>();
  }

 private:
  template <class T, bool IsStep>
  static void check_type() {
    static_assert(!IsStep || std::is_integral_v<T>, "strew: a step is an integer. In adam, it comes before the rate.");
  }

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
  bool is_unsigned_ = false;
  bool is_typed_for_device_ = false;
};

}  // namespace strew::detail
