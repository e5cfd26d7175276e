#pragma once

#include <cstdint>
#include <memory>
#include <string>
#include <teamtune/errors.hpp>
#include <teamtune/kokkos.hpp>
#include <teamtune/message.hpp>

namespace teamtune {

/// A workload's View that MPI can send or fill: directly where the library can reach it, else through the host.
template <class Scalar>
class Buffer {
 public:
  using View = Kokkos::View<Scalar*>;

  Buffer(const std::string& label, std::int64_t size) : view_(label, size) {}

  const View& view() const { return view_; }

  /// The `size` elements from `first`, sharing this buffer's memory.
  Buffer part(std::int64_t first, std::int64_t size) const {
    if (first < 0 || size < 0 || first + size > static_cast<std::int64_t>(view_.size()))
      throw InputError("a part of the buffer '" + view_.label() + "' lies outside it");
    Buffer result = *this;
    result.view_ = Kokkos::subview(view_, std::make_pair(first, first + size));
    return result;
  }

  Message outgoing() const { return message(true); }
  /// For MPI to overwrite, so its old values are not copied to the host. `incoming(view())` keeps them.
  Message incoming() const { return message(false); }

 private:
  Message message(bool is_outgoing) const {
    Message message = detail::view_message(view_, is_outgoing);
    message.is_overwritten = !is_outgoing;
    if (!message.owner) message.owner = std::make_shared<View>(view_);
    return message;
  }

  View view_;
};

}  // namespace teamtune
