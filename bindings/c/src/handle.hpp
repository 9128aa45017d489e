// What the opaque structures of the C interface are made of: `struct strew_plan : strew::c::handle {};`.
#pragma once

#include <any>
#include <stdexcept>
#include <string>

namespace strew::c {

// An object of either back end. Its type is erased, so that code which is not compiled for CUDA can free it.
struct handle {
  std::any object;
  bool on_device;
};

template <class Handle, class Object>
Handle* new_handle(const Object& object) {
  return new Handle{{object, Object::on_device}};
}

// The object of a handle, which must be an Object, such as plan_type or graph_type.
template <class Object>
const Object& held(const char* name, const handle* given) {
  if (const Object* object = given ? std::any_cast<Object>(&given->object) : nullptr) return *object;
  const char* const fault = given == nullptr                        ? " must be given"
                            : given->on_device == Object::on_device ? " was made for other types than the call's"
                            : given->on_device                      ? " was made for CUDA, but the call is on the CPU"
                                                                    : " was made for the CPU, but the call is on CUDA";
  throw std::invalid_argument(name + std::string(fault));
}

}  // namespace strew::c
