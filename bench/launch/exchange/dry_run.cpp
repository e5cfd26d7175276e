// Timing an application's exchange on stand-ins for its messages.

#include <algorithm>
#include <numeric>

#include "launch/exchange/site.hpp"
#include "launch/exchange/stand_ins.hpp"
#include "launch/exchange/variant.hpp"
#include "launch/space.hpp"
#include "measure/statistics.hpp"
#include "platform/clock.hpp"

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
        is_isolated_(needs_isolation()) {
    const DryRun::Run the_default = ranks.bind(detail::variants.at(exchange.default_variant), 1);
    // The first start on a communicator sets up what later ones use.
    the_default([] {});
    std::array<double, 5> alone{};
    std::ranges::generate(alone, [&] { return time(the_default, 1); });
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
      Settings facts{{"pace", exchange_.is_isolated_ ? "isolated" : "back_to_back"},
                     {"buffers", exchange_.is_isolated_ ? "rewritten" : "reused"},
                     {"gap_seconds", exchange_.stand_ins_.largest(exchange_.gap_seconds_)}};
      if (may_die_of_check(exchange_.exchange_, variant_))
        facts.set(shape_fact, shape_text(exchange_.exchange_, variant_));
      return facts;
    }

   private:
    DryExchange& exchange_;
    const Variant& variant_;
    DryRun::Run run_;
  };

  // Repeats would overlap where a rank can finish before another has begun.
  bool needs_isolation() const {
    const auto& parts = stand_ins_.parts();
    const bool only_sends = !parts.empty() && std::ranges::all_of(parts, &DryRun::Part::is_outgoing);
    return stand_ins_.on_any_rank(exchange_.bytes >= rewrite_from_bytes || only_sends);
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
    std::vector<double> seconds(is_isolated_ ? repeats : 1);
    for (double& one : seconds) {
      for (const DryRun::Part& part : stand_ins_.parts()) {
        if (is_isolated_ && part.is_outgoing) part.rewrite();
      }
      ranks_.barrier();
      Stopwatch watch;
      for (std::int64_t left = is_isolated_ ? 1 : repeats; left > 0; --left) run(gap);
      one = watch.lap() - std::exchange(in_gaps, 0);
    }
    ranks_.maximum(seconds.data(), static_cast<int>(seconds.size()));
    return std::accumulate(seconds.begin(), seconds.end(), 0.0) / static_cast<double>(repeats);
  }

  const detail::AgreedExchange& exchange_;
  DryRun& ranks_;
  const Setup* setup_;
  StandIns stand_ins_;
  bool is_isolated_;
  double gap_seconds_ = 0;
};

}  // namespace

std::unique_ptr<Experiment> dry_exchange(const detail::AgreedExchange& exchange, DryRun& dry_run, double gap_seconds,
                                         const Setup* setup) {
  return std::make_unique<DryExchange>(exchange, dry_run, gap_seconds, setup);
}

}  // namespace teamtune
