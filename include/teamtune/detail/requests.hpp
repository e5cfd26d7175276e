#pragma once

#include <algorithm>
#include <deque>
#include <numeric>
#include <teamtune/detail/variant.hpp>
#include <teamtune/operation.hpp>
#include <vector>

namespace teamtune::detail {

using Steps = std::vector<std::vector<Operation>>;

template <class Test>
bool any_operation(const Steps& steps, const Test& test) {
  for (const auto& step : steps) {
    for (const Operation& operation : step) {
      if (test(operation)) return true;
    }
  }
  return false;
}

inline std::vector<Message> messages_of(const Steps& steps) {
  std::vector<Message> messages;
  any_operation(steps, [&](const Operation& operation) {
    messages.insert(messages.end(), operation.messages.begin(), operation.messages.end());
    return false;
  });
  return messages;
}

inline bool has_collective(const Steps& steps) {
  return any_operation(steps, [](const Operation& operation) { return operation.is_collective; });
}

inline Obstacle obstacle_to(const Variant& variant, const Steps& steps) {
  using Calls = Variant::Calls;
  const auto lacks = [&](auto form) {
    return any_operation(steps, [&](const Operation& operation) {
      return std::any_of(operation.requests.begin(), operation.requests.end(),
                         [&](const Operation::Request& request) { return !(request.*form); });
    });
  };
  if (variant.calls == Calls::partitioned) {
    if (has_collective(steps)) return Obstacle::collective_is_not_partitioned;
    if (lacks(&Operation::Request::partitioned)) return Obstacle::no_partitions;
  }
  if (variant.calls == Calls::blocking_sends && lacks(&Operation::Request::blocking))
    return Obstacle::collective_has_no_send;
  if (variant.calls == Calls::persistent && lacks(&Operation::Request::persistent))
    return Obstacle::no_persistent_collectives;
  return variant.strict && !has_collective(steps) ? Obstacle::no_collective : Obstacle::none;
}

/// One step of an exchange under one variant, through MPI's four stages. Every completion style is here, once.
class Requests {
 public:
  /// The operations must outlive this.
  Requests(const std::vector<Operation>& operations, const Variant& variant, MPI_Comm comm, int partitions)
      : operations_(operations), variant_(variant), comm_(comm), partitions_(partitions) {
    for (const Operation& operation : operations) {
      for (const Message& message : operation.messages) {
        if (message.staged) staged_.push_back(&message);
      }
      if (blocks_in(operation)) continue;
      for (const Operation::Request& request : operation.requests)
        (request.sends && variant.calls == Variant::Calls::blocking_sends ? sends_ : calls_).push_back(&request);
    }
    handles_.assign(calls_.size(), MPI_REQUEST_NULL);
  }
  Requests(const Requests&) = delete;
  Requests& operator=(const Requests&) = delete;
  ~Requests() {
    if (!mpi_is_finalized()) free();
  }

  void initialize() {
    if (!variant_.keeps_requests()) return;
    for (std::size_t i = 0; i < calls_.size(); ++i) {
      const Operation::Request& call = *calls_[i];
      check_mpi(is_partitioned() ? call.partitioned(comm_, partitions_of(call), &handles_[i])
                                 : call.persistent(comm_, &handles_[i]));
    }
  }

  void to_host() const {
    for (const Message* message : staged_) stage_to_host(*message);
  }
  void to_device() const {
    for (const Message* message : staged_) stage_to_device(*message);
  }

  /// For the blocking variant, this is the whole operation.
  void start() {
    // One by one, because MPI_Startall may reorder, and messages with one tag must match in order.
    for (std::size_t i = 0; i < calls_.size(); ++i)
      check_mpi(variant_.keeps_requests() ? MPI_Start(&handles_[i]) : calls_[i]->nonblocking(comm_, &handles_[i]));
    for (std::size_t i = 0; variant_.is_blocking() && i < operations_.size(); ++i) {
      if (blocks_in(operations_[i])) check_mpi(operations_[i].blocking(comm_));
    }
    for (const Operation::Request* send : sends_) check_mpi(send->blocking(comm_));
    for (std::size_t i = 0; is_partitioned() && i < calls_.size(); ++i) {
      if (calls_[i]->sends) check_mpi(mark_ready(partitions_of(*calls_[i]), handles_[i]));
    }
  }

  // Here and below never MPI_Testall, on which MPICH aborts for persistent collective and partitioned requests.

  /// One MPI_Test for each request, which lets the library make progress.
  void poke() {
    int done = 0;
    for (MPI_Request& handle : handles_) check_mpi(MPI_Test(&handle, &done, MPI_STATUS_IGNORE));
  }

  void complete() {
    for (MPI_Request& handle : handles_) {
      if (variant_.polls) {
        for (int done = 0; done == 0;) check_mpi(MPI_Test(&handle, &done, MPI_STATUS_IGNORE));
      } else {
        check_mpi(MPI_Wait(&handle, MPI_STATUS_IGNORE));
      }
    }
  }

  void free() {
    for (MPI_Request& handle : handles_) {
      if (handle != MPI_REQUEST_NULL) check_mpi(MPI_Request_free(&handle));
    }
  }

 private:
  bool blocks_in(const Operation& operation) const {
    return variant_.is_blocking() && (operation.is_collective || !variant_.blocks_only_in_collectives);
  }
  bool is_partitioned() const { return variant_.calls == Variant::Calls::partitioned; }
  int partitions_of(const Operation::Request& request) const { return std::gcd(request.count, partitions_); }

  static int mark_ready(int partitions, MPI_Request handle) {
    const auto through = [&](auto ready) {
      if constexpr (std::is_invocable_v<decltype(ready), int, int, MPI_Request>) {
        return ready(0, partitions - 1, handle);
      } else {
        return MPI_ERR_UNSUPPORTED_OPERATION;
      }
    };
    return through(TEAMTUNE_IF_DECLARED(MPI_Pready_range));
  }

  const std::vector<Operation>& operations_;
  const Variant& variant_;
  MPI_Comm comm_;
  int partitions_;
  std::vector<const Operation::Request*> calls_;
  std::vector<MPI_Request> handles_;
  std::vector<const Operation::Request*> sends_;
  std::vector<const Message*> staged_;
};

/// All the steps. Only the first is under way between `start` and `finish`.
class StepRequests {
 public:
  StepRequests(const Steps& steps, const Variant& variant, MPI_Comm comm, int partitions) {
    for (const auto& operations : steps) steps_.emplace_back(operations, variant, comm, partitions);
  }

  auto begin() { return steps_.begin(); }
  auto end() { return steps_.end(); }

  void initialize() {
    for (Requests& step : steps_) step.initialize();
  }

  void free() {
    for (Requests& step : steps_) step.free();
  }

  void start() {
    if (steps_.empty()) return;
    steps_.front().to_host();
    steps_.front().start();
  }

  void poke() {
    if (!steps_.empty()) steps_.front().poke();
  }

  void finish() {
    for (Requests& step : steps_) {
      if (&step != &steps_.front()) {
        step.to_host();
        step.start();
      }
      step.complete();
      step.to_device();
    }
  }

 private:
  std::deque<Requests> steps_;
};

}  // namespace teamtune::detail
