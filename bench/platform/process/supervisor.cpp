#include "platform/process/supervisor.hpp"

namespace teamtune {

Ending supervise(const Supervision& supervision) {
  // Deaths between two pieces of work may come from outside, or be a fault that none of them is to blame for.
  constexpr int most_accidents = 3;
  for (int accidents = 0;;) {
    Ending ending{.exit = supervision.start()};
    throw_if_stopped();
    supervision.diagnose(ending);
    if (std::optional<Fault> fault = ending.fault) {
      if (const std::string text = last_error_text(ending.exit.error_text); !text.empty()) fault->cause += ": " + text;
      if (supervision.blame(*fault)) continue;
    }
    if (!ending.may_be_accident || ++accidents == most_accidents) return ending;
  }
}

void throw_if_stopped() {
  if (stop_requested()) throw Stopped();
}

}  // namespace teamtune
