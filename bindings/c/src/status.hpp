// From exceptions, which may not reach a C caller, to a strew_status and a message.
#pragma once

#include <exception>
#include <new>
#include <stdexcept>
#include <strew/strew.hpp>
#include <string>

#include "strew_c.h"

namespace strew::c {

inline thread_local std::string last_error;

// A lack of memory, with a message that tells which and how much.
class out_of_memory : public std::runtime_error {
  using runtime_error::runtime_error;
};

template <class Body>
int status_of(Body body) {
  const auto failed = [](strew_status status, const std::exception& failure) {
    last_error = failure.what();
    return status;
  };
  try {
    body();
    return strew_ok;
  } catch (const shape_error& failure) {
    return failed(strew_bad_shape, failure);
  } catch (const index_error& failure) {
    return failed(strew_bad_index, failure);
  } catch (const out_of_memory& failure) {
    return failed(strew_out_of_memory, failure);
  } catch (const std::bad_alloc& failure) {
    return failed(strew_out_of_memory, failure);
  } catch (const std::exception& failure) {
    return failed(strew_failed, failure);
  }
}

}  // namespace strew::c
