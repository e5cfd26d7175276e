// Timing an application's exchange on stand-ins for its messages.

#include <algorithm>

#include "launch/exchange/pace.hpp"
#include "launch/exchange/site.hpp"
#include "launch/exchange/stand_ins.hpp"
#include "launch/exchange/variant.hpp"
#include "launch/space.hpp"
#include "measure/statistics.hpp"

namespace teamtune {
namespace {

using detail::DryRun;

class DryExchange final : public Experiment {
 public:
  DryExchange(const detail::AgreedExchange& exchange, DryRun& ranks, double gap_seconds, const Setup* setup)
      : exchange_(exchange),
        ranks_(ranks),
        setup_(setup),
        stand_ins_(exchange, ranks),
        pace_(Pace::of(ranks, stand_ins_.messages(), may_be_one_way())) {
    const DryRun::Run run_default = ranks.bind(detail::variants.at(exchange.default_variant), 1);
    // The first start on a communicator sets up what later ones use.
    run_default([] {});
    std::array<double, 5> alone{};
    std::ranges::generate(alone, [&] { return time(run_default, 1); });
    // A longer one would hide no more of the exchange, and only make tuning slow.
    constexpr double longest_gap = 4;
    gap_seconds_ = std::min(gap_seconds, longest_gap * typical(alone));
    // Shorter than this, it is only the clock that was read.
    constexpr double shortest_gap = 1e-6;
    if (gap_seconds < shortest_gap) gap_seconds_ = 0;
  }

  Space space() override {
    const auto examine = [&](const Settings& /*values*/, const Config& config) {
      const int index = detail::variant_index(config.text("variant"));
      if (const Obstacle obstacle = exchange_.obstacles.at(index); obstacle != Obstacle::none)
        throw Skip(to_text(obstacle));
      if (detail::variants.at(index).calls == Variant::Calls::partitioned) config.size("partitions");
      return Examined();
    };
    return build_space(*setup_, {.own_axes = {}, .offered = {}, .examine = examine});
  }

  std::unique_ptr<Trial> prepare(const Settings& config) override {
    const Variant& variant = variant_of(config);
    return std::make_unique<DryTrial>(*this, variant, ranks_.bind(variant, partitions_in(config)));
  }

  Work work() const override { return {}; }

 private:
  class DryTrial final : public Trial {
   public:
    DryTrial(DryExchange& exchange, const Variant& variant, DryRun::Run run)
        : exchange_(exchange), variant_(variant), run_(std::move(run)) {}

    /// `check` fills every message for itself.
    void poison() override {}
    double run(std::int64_t launches) override { return exchange_.time(run_, launches); }
    std::string check() override { return exchange_.stand_ins_.mismatch(run_); }
    Settings facts() override {
      Settings facts = exchange_.pace_.facts();
      facts.set("gap_seconds", exchange_.ranks_.largest(exchange_.gap_seconds_));
      if (may_die_of_check(exchange_.exchange_, variant_))
        facts.set(shape_fact, shape_text(exchange_.exchange_, variant_));
      return facts;
    }

   private:
    DryExchange& exchange_;
    const Variant& variant_;
    DryRun::Run run_;
  };

  // A rank that gathers much more than each other rank sends falls behind them.
  bool may_be_one_way() const {
    const auto& messages = stand_ins_.messages();
    const bool only_sends = !messages.empty() && std::ranges::all_of(messages, &detail::MessageMemory::is_outgoing);
    return only_sends || exchange_.bytes >= rewrite_from_bytes;
  }

  // The mean time that the slowest rank spends in starting and finishing.
  double time(const DryRun::Run& run, std::int64_t repeats) const {
    double in_gaps = 0;
    const std::function<void()> gap = [&] {
      if (gap_seconds_ == 0) return;
      Stopwatch watch;
      double spent = 0;
      while (spent < gap_seconds_) spent += watch.lap();
      in_gaps += spent;
    };
    return pace_.time_batches(repeats, [&](std::int64_t left) {
      Stopwatch watch;
      for (; left > 0; --left) run(gap);
      return watch.lap() - std::exchange(in_gaps, 0);
    });
  }

  const detail::AgreedExchange& exchange_;
  DryRun& ranks_;
  const Setup* setup_;
  StandIns stand_ins_;
  Pace pace_;
  double gap_seconds_ = 0;
};

}  // namespace

std::unique_ptr<Experiment> dry_exchange(const detail::AgreedExchange& exchange, DryRun& dry_run, double gap_seconds,
                                         const Setup* setup) {
  return std::make_unique<DryExchange>(exchange, dry_run, gap_seconds, setup);
}

}  // namespace teamtune
