#pragma once

#include "platform/process/counters.hpp"

namespace teamtune::tool {

/// What a call does, and where its arguments are, counted from 0; -1 for one that it lacks.
struct Shape {
  counters::Pattern pattern = counters::Pattern::local;
  int count = -1;
  int type = -1;
  int communicator = -1;
  int root = -1;
  /// The rank that a message goes to or comes from, and for a call that does both, the one that it comes from.
  int peer = -1;
  int second_peer = -1;
  /// The buffer that may be MPI_IN_PLACE, and the count to use then, which its type follows.
  int buffer = -1;
  int count_in_place = -1;
  /// Whether the count is an array with one for each rank, and the type too.
  bool has_counts = false;
  bool has_types = false;
  /// Whether counts are MPI_Count and not int.
  bool is_large = false;
  /// How many times the count is sent.
  int partitions = -1;

  /// The request that it makes.
  int new_request = -1;
  /// The requests that it starts or completes. They are an array if `request_count` says how long.
  int requests = -1;
  int request_count = -1;
  /// The address of a result that is zero when a test has found nothing.
  int success = -1;
  /// Whether a communicator's or a type's handle may stand for another after it.
  bool frees_handle = false;
  /// Whether it is known to have at most seven arguments, which makes passing it on quicker.
  bool is_short = false;

  constexpr Shape large() const {
    Shape shape = *this;
    shape.is_large = true;
    return shape;
  }

  constexpr Shape making_request(int position) const {
    Shape shape = *this;
    shape.new_request = position;
    return shape;
  }
};

}  // namespace teamtune::tool
