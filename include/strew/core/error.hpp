// What strew throws. With exceptions off, it prints the same message and aborts.
#pragma once

#include <initializer_list>
#include <stdexcept>
#include <string>

#include "sizes.hpp"
#include "traits.hpp"

namespace strew {

// strew::compiled hides its symbols, but not these types. Under libc++, a hidden one could be caught only within the
// shared library that throws it.
#if defined(STREW_SEPARATE_COMPILATION) && defined(__GNUC__)
#pragma GCC visibility push(default)
#endif

/// The base of all of strew's errors.
class error : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

/// Ranks, extents or strides that do not fit together, or an output that overlaps an input or itself.
class shape_error : public error {
 public:
  using error::error;
};

/// An id, offset or length with a value that is not allowed.
class index_error : public error {
 public:
  index_error(const std::string& message, std::int64_t position) : error(message), position_(position) {}

  /// Where the first bad entry stands, counting in row-major order.
  std::int64_t position() const noexcept { return position_; }

 private:
  std::int64_t position_;
};

#if defined(STREW_SEPARATE_COMPILATION) && defined(__GNUC__)
#pragma GCC visibility pop
#endif

namespace detail {

/// One piece of a message. Throwing sites pass a list of these, which keeps string building out of their code.
class phrase {
 public:
  phrase(const char* text) : kind_(kind::text), data_(text) {}  // NOLINT(google-explicit-constructor)
  phrase(const std::string& text) : phrase(text.c_str()) {}     // NOLINT(google-explicit-constructor)
  template <class T, std::enable_if_t<is_integer<T>, int> = 0>
  phrase(T number)  // NOLINT(google-explicit-constructor)
      : kind_(std::is_signed_v<T> ? kind::signed_number : kind::unsigned_number),
        number_(static_cast<uint64_t>(number)) {}

  /// Refers to `count` numbers, which are printed as "[2, 3]".
  phrase(const int64_t* values, int count) : kind_(kind::list), data_(values), number_(static_cast<uint64_t>(count)) {}

  void append_to(std::string& message) const;

 private:
  enum class kind { text, signed_number, unsigned_number, list };

  kind kind_;
  const void* data_ = nullptr;
  uint64_t number_ = 0;
};

/// "strew: ", and then the phrases.
std::string join_message(std::initializer_list<phrase> phrases);

[[noreturn]] void print_and_abort(const char* message);

// Files with and without exceptions may share one copy of a check, whichever the linker keeps. So a check that was
// compiled without them throws through throw_error, a weak symbol, if any file of the program defines that.
#if STREW_DETAIL_EXCEPTIONS
template <class Error>
[[noreturn]] STREW_DETAIL_KEEP_SYMBOL void throw_error(const Error& what) {
  throw what;
}
#elif defined(__ELF__)
template <class Error>
[[gnu::weak]] void throw_error(const Error& what);
#endif

/// Throws, or with exceptions off, prints the message and aborts.
template <class Error>
[[noreturn]] void raise(const Error& what) {
#if STREW_DETAIL_EXCEPTIONS
  detail::throw_error(what);
#else
#if defined(__ELF__)
  // Volatile, or GCC takes the address of a template's instance to be non-null, even a weak one's.
  void (*const volatile thrower)(const Error&) = detail::throw_error<Error>;
  if (thrower != nullptr) thrower(what);
#endif
  print_and_abort(what.what());
#endif
}

/// Raises an Error with a message of the phrases. `details` are the further arguments of its constructor.
template <class Error, class... Details>
[[noreturn]] STREW_DETAIL_NOINLINE void fail(std::initializer_list<phrase> phrases, Details... details) {
  detail::raise(Error(join_message(phrases), details...));
}

}  // namespace detail
}  // namespace strew

#if STREW_DETAIL_INCLUDES_BODIES
#include "error.inl"
#endif
