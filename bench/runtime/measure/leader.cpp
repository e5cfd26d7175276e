#include "runtime/measure/leader.hpp"

#include <map>
#include <teamtune/errors.hpp>

#include "support/json.hpp"

namespace teamtune {
namespace {

enum class Order : std::uint8_t { prepare, poison, run, check, facts, drop, leave };

void give(const detail::Peers& ranks, Order order, int trial = 0, const Json& argument = {}) {
  std::string text = dump(Json::array({order, trial, argument}));
  ranks.broadcast(text);
}

class LeadingTrial final : public WrappedTrial {
 public:
  LeadingTrial(std::unique_ptr<Trial> local, int id, const detail::Peers& ranks)
      : WrappedTrial(std::move(local)), id_(id), ranks_(ranks) {}
  LeadingTrial(const LeadingTrial&) = delete;
  LeadingTrial& operator=(const LeadingTrial&) = delete;
  ~LeadingTrial() override { give(ranks_, Order::drop, id_); }

  void poison() override { after(Order::poison).poison(); }
  double run(std::int64_t launches) override { return after(Order::run, launches).run(launches); }
  std::string check() override { return after(Order::check).check(); }
  Settings facts() override { return after(Order::facts).facts(); }

 private:
  Trial& after(Order order, const Json& argument = {}) {
    give(ranks_, order, id_, argument);
    return *inner_;
  }

  int id_;
  const detail::Peers& ranks_;
};

// These errors reach every rank alike, and rank 0 says what follows.
void leave_errors_to_rank_0(const std::function<void()>& step) {
  try {
    step();
  } catch (const Skip&) {        // NOLINT(bugprone-empty-catch)
  } catch (const InputError&) {  // NOLINT(bugprone-empty-catch)
  }
}

}  // namespace

Leader::~Leader() { give(ranks_, Order::leave); }

std::unique_ptr<Trial> Leader::prepare(const Settings& config) {
  give(ranks_, Order::prepare, ++trials_, encode(config));
  return std::make_unique<LeadingTrial>(inner_.prepare(config), trials_, ranks_);
}

void follow(Experiment& local, const detail::Peers& ranks, const std::function<void()>& on_order) {
  std::map<int, std::unique_ptr<Trial>> trials;
  for (std::string text;;) {
    ranks.broadcast(text);
    on_order();
    const Json order = parse_json(text);
    const int id = order[1];
    switch (order[0].get<Order>()) {
      case Order::prepare:
        leave_errors_to_rank_0([&] { trials[id] = local.prepare(decode_settings(order[2])); });
        break;
      case Order::poison:
        trials.at(id)->poison();
        break;
      case Order::run:
        leave_errors_to_rank_0([&] { trials.at(id)->run(order[2]); });
        break;
      case Order::check:
        trials.at(id)->check();
        break;
      case Order::facts:
        trials.at(id)->facts();
        break;
      case Order::drop:
        trials.erase(id);
        break;
      case Order::leave:
        return;
    }
  }
}

}  // namespace teamtune
