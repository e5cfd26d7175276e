#pragma once

#include <cstddef>
#include <functional>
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

  void broadcast(std::string& text, int root = 0) const;
  /// The text of the lowest rank that has one; empty when none has.
  std::string first_text(std::string text) const;
  /// Runs `step`, and throws on every rank if it throws on any: the same message, as a Skip, InputError or RunError.
  void together(const std::function<void()>& step) const;
};

}  // namespace teamtune::detail
