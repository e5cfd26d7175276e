#pragma once

#include <teamtune/detail/agreement.hpp>
#include <teamtune/detail/mpi_peers.hpp>
#include <teamtune/exchange.hpp>

namespace teamtune::detail {

class MpiDryRun final : public DryRun, public MpiPeers {
 public:
  MpiDryRun(const AgreedExchange& exchange, MPI_Comm comm, const std::function<Exchange()>& describe,
            bool changes_together)
      : MpiPeers(comm), exchange_(exchange), describe_(describe), changes_together_(changes_together) {}

  std::vector<MessageMemory> describe() override {
    steps_ = describe_as(Describing::stand_ins, describe_).parts().steps;
    std::vector<MessageMemory> messages;
    for (const Message& message : messages_of(steps_)) messages.emplace_back(message).is_stand_in &= is_plain(message);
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
        : comm(duplicate(shared)), requests(steps, variant, comm.get(), partitions) {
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
    return first == 0 && static_cast<std::size_t>(extent * message.count) <= message.values.bytes;
  }

  const AgreedExchange& exchange_;
  const std::function<Exchange()>& describe_;
  bool changes_together_;
  Steps steps_;
};

}  // namespace teamtune::detail
