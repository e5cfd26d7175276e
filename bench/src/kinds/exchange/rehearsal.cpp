// Timing and checking an application's exchange on stand-ins for its messages.

#include <fmt/format.h>

#include <algorithm>
#include <cstring>
#include <numeric>
#include <random>
#include <teamtune/statistics.hpp>

#include "kinds/exchange/site.hpp"
#include "kinds/exchange/variant.hpp"
#include "kinds/space.hpp"
#include "platform/clock.hpp"
#include "platform/raw_memory.hpp"

namespace teamtune {
namespace {

using detail::Rehearsal;

// Small whole numbers, whose sums are exact in any order.
template <class Number>
void fill_with_numbers(std::string& bytes, std::mt19937_64& random) {
  for (std::size_t at = 0; at + sizeof(Number) <= bytes.size(); at += sizeof(Number)) {
    const auto number = static_cast<Number>(1 + (random() % 1021));
    std::memcpy(&bytes[at], &number, sizeof number);
  }
}

void fill_stand_in(const detail::StandIn& stand_in, std::mt19937_64& random) {
  std::string bytes(stand_in.memory.bytes, '\0');
  std::ranges::generate(bytes, [&] { return static_cast<char>(random()); });
  if (stand_in.element == Element::float32) fill_with_numbers<float>(bytes, random);
  // What a reduction over structs is most likely to find in them.
  if (stand_in.element == Element::float64 || stand_in.element == Element::opaque)
    fill_with_numbers<double>(bytes, random);
  copy_memory(stand_in.memory, {.data = bytes.data(), .bytes = bytes.size()});
}

std::size_t hash_of(const Memory& memory) {
  std::string bytes(memory.bytes, '\0');
  copy_memory({.data = bytes.data(), .bytes = bytes.size()}, memory);
  return std::hash<std::string>()(bytes);
}

class RehearsedExchange final : public Experiment {
 public:
  RehearsedExchange(const detail::AgreedExchange& exchange, Rehearsal& ranks, double gap_seconds, const Setup* setup)
      : exchange_(exchange), ranks_(ranks), setup_(setup), is_isolated_(exchange.bytes >= rewrite_from_bytes) {
    describe();
    const Rehearsal::Run usual = ranks.bind(detail::variants.at(exchange.default_variant), 1);
    for (int round = 0; round < checked_rounds; ++round) references_.push_back(received_in(round, usual));
    std::array<double, 5> alone{};
    std::ranges::generate(alone, [&] { return time(usual, 1); });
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
    return std::make_unique<RehearsedTrial>(*this, ranks_.bind(variant_of(config), partitions_in(config)));
  }

  Work work() const override { return {}; }

 private:
  class RehearsedTrial final : public Trial {
   public:
    RehearsedTrial(RehearsedExchange& exchange, Rehearsal::Run run) : exchange_(exchange), run_(std::move(run)) {}

    /// `check` fills every message for itself.
    void poison() override {}
    double run(std::int64_t launches) override { return exchange_.time(run_, launches); }
    std::string check() override { return exchange_.mismatch(run_); }
    Settings facts() override {
      return {{"pace", exchange_.is_isolated_ ? "isolated" : "back_to_back"},
              {"buffers", exchange_.is_isolated_ ? "rewritten" : "reused"},
              {"gap_seconds", exchange_.largest(exchange_.gap_seconds_)}};
    }

   private:
    RehearsedExchange& exchange_;
    Rehearsal::Run run_;
  };

  double largest(double value) const {
    ranks_.maximum(&value, 1);
    return value;
  }

  void describe() {
    bool fits = true;
    try {
      parts_ = ranks_.describe();
    } catch (const std::exception&) {
      fits = false;
    }
    const auto on_any = [&](bool is_so) { return largest(is_so ? 1 : 0) != 0; };
    if (on_any(!fits)) throw Skip("there is no memory for a second set of its messages");
    if (on_any(std::ranges::any_of(parts_, [](const Rehearsal::Part& part) { return !part.stand_in; })))
      throw Skip("only messages that its description makes with outgoing() and incoming() can be stood in for");
    const bool receives = on_any(!std::ranges::all_of(parts_, &Rehearsal::Part::is_outgoing));
    if (!receives || on_any(exchange_.has_bare_buffers))
      throw Skip("it has a bare pointer; give each buffer as outgoing() or incoming(), and counts as a std::vector");
    // Repeats would overlap where a rank can finish before another has begun.
    const bool sends = std::ranges::any_of(parts_, &Rehearsal::Part::is_outgoing);
    is_isolated_ = on_any(is_isolated_ || (sends && std::ranges::all_of(parts_, &Rehearsal::Part::is_outgoing)));
  }

  // Incoming messages are filled too: an operation in place reads them, and a short one leaves their ends alone.
  std::vector<std::size_t> received_in(int round, const Rehearsal::Run& run) const {
    std::mt19937_64 random((checked_rounds * ranks_.rank()) + round);
    for (const Rehearsal::Part& part : parts_) fill_stand_in(*part.stand_in, random);
    run([] {});
    std::vector<std::size_t> hashes(parts_.size());
    std::ranges::transform(parts_, hashes.begin(),
                           [](const Rehearsal::Part& part) { return hash_of(part.stand_in->memory); });
    return hashes;
  }

  std::string mismatch(const Rehearsal::Run& run) const {
    for (int round = 0; round < checked_rounds; ++round) {
      const bool differs = received_in(round, run) != references_.at(round);
      if (const double last = largest(differs ? ranks_.rank() : -1); last >= 0)
        return fmt::format("on rank {}, restart {}: it received other data than the default did", last, round + 1);
    }
    return {};
  }

  // The mean time that the slowest rank spends in starting and finishing.
  double time(const Rehearsal::Run& run, std::int64_t repeats) const {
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
      for (const Rehearsal::Part& part : parts_) {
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
  Rehearsal& ranks_;
  const Setup* setup_;
  bool is_isolated_;
  double gap_seconds_ = 0;
  std::vector<Rehearsal::Part> parts_;
  /// For each round, a hash of each message after the default has run.
  std::vector<std::vector<std::size_t>> references_;
};

}  // namespace

std::unique_ptr<Experiment> rehearse(const detail::AgreedExchange& exchange, Rehearsal& rehearsal, double gap_seconds,
                                     const Setup* setup) {
  return std::make_unique<RehearsedExchange>(exchange, rehearsal, gap_seconds, setup);
}

}  // namespace teamtune
