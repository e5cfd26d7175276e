#pragma once

#include <deque>
#include <functional>
#include <optional>
#include <teamtune/exchange.hpp>

#include "kinds/exchange/algorithm.hpp"
#include "kinds/exchange/requests.hpp"
#include "platform/world.hpp"

namespace teamtune {

/// Work to do while the first step is under way. Its argument lets MPI make progress.
using Overlap = std::function<void(const std::function<void()>&)>;

/// An exchange with its variant, algorithm and communicator. Every member is collective.
class BoundExchange {
 public:
  /// `collective` names the operation whose algorithm the config may choose.
  BoundExchange(detail::ExchangeParts parts, const Settings& config, const std::string& collective);

  /// Keeps the config's algorithm selected, where the library would otherwise choose.
  class Selected {
   public:
    explicit Selected(const BoundExchange& exchange);
    Selected(const Selected&) = delete;
    Selected& operator=(const Selected&) = delete;
    ~Selected();

   private:
    const BoundExchange& exchange_;
    int earlier_ = 0;
  };

  void initialize();
  void free();
  /// Packs, runs every step with `overlap` (which may be empty) in the first, and unpacks.
  void run(const Overlap& overlap);

  struct StageSeconds {
    double start = 0;
    double completion = 0;
  };
  /// Runs the steps alone, with a clock around each stage.
  StageSeconds run_stages();

  const detail::ExchangeParts& parts() const { return parts_; }
  const Variant& variant() const { return variant_; }
  /// Whether the communicator still has the strict ordering hint.
  bool kept_strict_hint() const;

 private:
  struct Step {
    Step(const std::vector<Operation>& operations, const Variant& variant, MPI_Comm comm, int partitions);

    Requests requests;
    std::vector<std::function<void()>> to_host;
    std::vector<std::function<void()>> to_device;
  };

  detail::ExchangeParts parts_;
  const Variant& variant_;
  Communicator comm_;
  std::optional<ControlVariable> algorithm_;
  int algorithm_number_ = 0;
  std::deque<Step> steps_;
};

}  // namespace teamtune
