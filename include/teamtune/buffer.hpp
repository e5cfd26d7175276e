#pragma once

#include <cstdint>
#include <string>
#include <teamtune/detail/mpi_spec.hpp>
#include <teamtune/kokkos.hpp>
#include <teamtune/message.hpp>

namespace teamtune {
namespace detail {

/// One store to each 64-byte cache line.
struct Rewrite {
  volatile unsigned char* bytes;

  KOKKOS_FUNCTION void operator()(std::int64_t line) const { bytes[64 * line] = bytes[64 * line]; }
};

}  // namespace detail

/// A View that MPI can send or fill: directly where the library can reach it, else through a copy on the host.
template <class Scalar>
class Buffer {
 public:
  using View = Kokkos::View<Scalar*>;

  Buffer(const std::string& label, std::int64_t size) : view_(label, size) {
    if (!detail::mpi_takes_device_memory()) staged_ = Staged(label + "::staged", size);
  }

  const View& view() const { return view_; }

  /// The `size` elements from `first`, sharing this buffer's memory.
  Buffer part(std::int64_t first, std::int64_t size) const {
    Buffer result = *this;
    const auto range = std::make_pair(first, first + size);
    result.view_ = Kokkos::subview(view_, range);
    if (staged_.data() != nullptr) result.staged_ = Kokkos::subview(staged_, range);
    return result;
  }

  Message outgoing() const {
    Message message = incoming();
    message.is_outgoing = true;
    if (message.stage) message.stage = [*this] { Kokkos::deep_copy(staged_, view_); };
    message.rewrite = [view = view_, lines = pieces<std::int64_t>(message.bytes, 64)] {
      Kokkos::parallel_for("teamtune::rewrite", lines, detail::Rewrite{reinterpret_cast<unsigned char*>(view.data())});
    };
    return message;
  }

  Message incoming() const {
    Message message = detail::message_of(view_.data(), view_.size());
    if (staged_.data() != nullptr) {
      message.data = staged_.data();
      message.stage = [*this] { Kokkos::deep_copy(view_, staged_); };
    }
    return message;
  }

 private:
  using Staged = Kokkos::View<Scalar*, detail::PinnedSpace>;

  View view_;
  Staged staged_;
};

}  // namespace teamtune
