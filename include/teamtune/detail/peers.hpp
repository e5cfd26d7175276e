#pragma once

#include <cstddef>
#include <string>

namespace teamtune::detail {

/// The ranks of a communicator, for code that links no MPI. All but `rank` and `size` are collective.
class Peers {
 public:
  virtual ~Peers() = default;

  virtual int rank() const = 0;
  virtual int size() const = 0;
  virtual void barrier() const = 0;
  /// Replaces each value with the largest on any rank.
  virtual void maximum(double* values, std::size_t count) const = 0;
  virtual void broadcast_bytes(void* data, int bytes, int root) const = 0;

  template <class Number>
  Number largest(Number value) const {
    auto number = static_cast<double>(value);
    maximum(&number, 1);
    return static_cast<Number>(number);
  }

  bool any(bool is_so) const { return largest(is_so); }

  void broadcast(std::string& text, int root = 0) const {
    auto length = static_cast<int>(text.size());
    broadcast_bytes(&length, sizeof length, root);
    text.resize(length);
    broadcast_bytes(text.data(), length, root);
  }
};

}  // namespace teamtune::detail
