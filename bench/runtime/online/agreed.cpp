#include "runtime/online/agreed.hpp"

#include <algorithm>
#include <array>

#include "verify/trial_launch.hpp"

namespace teamtune {
namespace {

// Returns the largest of what the ranks' steps return. All throw if one has, so that none is left waiting.
double agree_on(const Ranks& ranks, const std::function<double()>& step) {
  enum Outcome : std::uint8_t { done, skipped, left_alone };
  std::array<double, 2> found{};
  std::string reason = "it failed on another rank";
  try {
    found[1] = step();
  } catch (const Skip& skip) {
    found[0] = skipped;
    reason = skip.what();
  } catch (const LeftAlone& cause) {
    found[0] = left_alone;
    reason = cause.what();
  }
  ranks.maximum(found.data(), found.size());
  if (static_cast<int>(found[0]) == left_alone) throw LeftAlone(reason);
  if (static_cast<int>(found[0]) == skipped) throw Skip(reason);
  return found[1];
}

class AgreedTrial final : public WrappedTrial {
 public:
  AgreedTrial(std::unique_ptr<Trial> local, const Ranks& ranks) : WrappedTrial(std::move(local)), ranks_(ranks) {}

  double run(std::int64_t launches) override {
    return agree_on(ranks_, [&] { return inner_->run(launches); });
  }

  std::string check() override {
    std::string fault;
    const double is_wrong = agree_on(ranks_, [&] { return (fault = inner_->check()).empty() ? 0 : 1; });
    return is_wrong > 0 && fault.empty() ? "it is wrong on another rank" : fault;
  }

 private:
  const Ranks& ranks_;
};

}  // namespace

bool on_any_rank(const Ranks& ranks, bool is_so) {
  return agree_on(ranks, [&] { return is_so ? 1 : 0; }) > 0;
}

bool agree_on_space(Space& space, const Ranks& ranks) {
  std::string keys;
  // The search places AUTO by what it resolved to, and goes by the outlooks. It must do so alike everywhere.
  std::vector<double> numbers;
  for (const Candidate& candidate : space) {
    keys += candidate.config.key();
    numbers.insert(numbers.end(),
                   {candidate.skip_reason.empty() ? 0.0 : 1.0, candidate.facts.number_or("resolved_team_size", 0),
                    static_cast<double>(candidate.outlook)});
  }
  const auto hash = static_cast<double>(std::hash<std::string>{}(keys) >> 16U);
  std::array bounds{hash, -hash};
  ranks.maximum(bounds.data(), bounds.size());
  if (bounds[0] != -bounds[1]) return false;
  ranks.maximum(numbers.data(), static_cast<int>(numbers.size()));
  for (std::size_t i = 0; i < space.size(); ++i) {
    if (numbers[3 * i] > 0 && space[i].skip_reason.empty()) space[i].skip_reason = "illegal on some rank";
    space[i].facts.set("resolved_team_size", numbers[(3 * i) + 1]);
    space[i].outlook = static_cast<int>(numbers[(3 * i) + 2]);
  }
  return true;
}

std::unique_ptr<Trial> AgreedExperiment::prepare(const Settings& config) {
  std::unique_ptr<Trial> local;
  agree_on(ranks_, [&] {
    local = inner_.prepare(config);
    return 0;
  });
  return std::make_unique<AgreedTrial>(std::move(local), ranks_);
}

}  // namespace teamtune
