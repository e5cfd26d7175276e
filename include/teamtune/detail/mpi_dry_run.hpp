#pragma once

#include <teamtune/detail/agreement.hpp>
#include <teamtune/exchange.hpp>

namespace teamtune::detail {

class MpiDryRun final : public DryRun {
 public:
  MpiDryRun(const AgreedExchange& exchange, MPI_Comm comm, const std::function<Exchange()>& describe,
            bool changes_together)
      : exchange_(exchange), comm_(comm), describe_(describe), changes_together_(changes_together) {}

  int rank() const override { return rank_in(comm_); }
  int size() const override { return exchange_.ranks; }
  void barrier() const override { check_mpi(MPI_Barrier(comm_)); }

  void maximum(double* values, std::size_t count) const override {
    check_mpi(MPI_Allreduce(MPI_IN_PLACE, values, static_cast<int>(count), MPI_DOUBLE, MPI_MAX, comm_));
  }

  void broadcast_bytes(void* data, int bytes, int root) const override {
    check_mpi(MPI_Bcast(data, bytes, MPI_BYTE, root, comm_));
  }

  std::vector<MessageMemory> describe() override {
    steps_ = describe_as(Describing::stand_ins, describe_).parts().steps;
    std::vector<MessageMemory> messages;
    for_each_message(steps_, [&](const Message& message) {
      MessageMemory& memory = messages.emplace_back(message);
      if (!is_plain(message)) memory.stand_in = nullptr;
    });
    return messages;
  }

  Run bind(const Variant& variant, int partitions) const override {
    const auto bound = std::make_shared<Bound>(steps_, variant, comm_, partitions);
    const bool is_collective = has_collective(steps_);
    const bool falls_back_jointly = !can_mix(variant, variants.at(exchange_.default_variant), is_collective);
    const bool asks_for_changes = !changes_together_ && (is_rebuilt_jointly(variant, is_collective) ||
                                                         (falls_back_jointly && !exchange_.is_uniform));
    return [bound, asks_for_changes](const std::function<void()>& gap) {
      // The site will have to, so it is part of this variant's time.
      if (asks_for_changes) on_any_rank(false, bound->comm.get());
      bound->requests.start();
      gap();
      bound->requests.finish();
    };
  }

 private:
  struct Bound {
    Bound(const Steps& steps, const Variant& variant, MPI_Comm shared, int partitions)
        : comm(Communicator::duplicate(shared)), requests(steps, variant, comm.get(), partitions) {
      requests.initialize();
    }

    Communicator comm;
    StepRequests requests;
  };

  /// Whether MPI stays within its bytes.
  static bool is_plain(const Message& message) {
    MPI_Aint first = 0;
    MPI_Aint extent = 0;
    check_mpi(MPI_Type_get_extent(message.type, &first, &extent));
    return first == 0 && static_cast<std::size_t>(extent * message.count) <= message.bytes;
  }

  const AgreedExchange& exchange_;
  MPI_Comm comm_;
  const std::function<Exchange()>& describe_;
  bool changes_together_;
  Steps steps_;
};

}  // namespace teamtune::detail
