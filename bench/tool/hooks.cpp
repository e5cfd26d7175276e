// Answers Kokkos's tuning hooks: from a table, or with the steps of a search. Any other launch keeps its own policy.

#include <fcntl.h>
#include <fmt/format.h>
#include <sys/file.h>
#include <unistd.h>

#include <algorithm>
#include <cstdlib>
#include <map>
#include <mutex>
#include <span>
#include <teamtune/escape.hpp>

#include "callbacks.hpp"
#include "device.hpp"
#include "hook_search.hpp"
#include "hook_switch.hpp"
#include "rows.hpp"

namespace teamtune::tool {

struct KokkosVariable {
  std::size_t id;
  union {
    double number;
    std::array<char, 64> text;
  };
  void* metadata;
};

extern "C" {
void kokkosp_declare_input_type(const char*, std::size_t, void*);
void kokkosp_declare_output_type(const char* name, std::size_t id, void* info);
void kokkosp_request_values(std::size_t context, std::size_t inputs, const KokkosVariable* input, std::size_t count,
                            KokkosVariable* variables);
}

namespace {

// The search is left to the first process that wants it, which holds a lock on the plan until it ends.
class Searcher {
 public:
  explicit Searcher(const char* plan_file)
      : lock_(::open(plan_file, O_RDWR | O_CLOEXEC)), plan_(hooks::unpack_search_plan(read_file(plan_file))) {}

  std::unique_ptr<HookSearch> search_for(const hooks::Kernel& kernel) {
    const auto wanted =
        std::ranges::find_if(plan_.problems, [&](const auto& item) { return item.first == kernel.key(); });
    if (wanted == plan_.problems.end() || ::flock(lock_.get(), LOCK_EX | LOCK_NB) != 0) return nullptr;
    if (!journal_) journal_.emplace(plan_.journal).acquire();
    // Another process has died on a config. What it left must stay the last line, for the supervisor to see.
    if (journal_->state().in_flight()) return nullptr;
    return std::make_unique<HookSearch>(kernel, wanted->second, plan_, *journal_);
  }

 private:
  Descriptor lock_;
  hooks::SearchPlan plan_;
  std::optional<JournalWriter> journal_;
};

// Kokkos declares a kernel's variables inside its first launch, and so shows what kind of policy it has.
class Hooks {
 public:
  Hooks() {
    if (const char* text = std::getenv(hooks::answers_variable)) answers_ = hooks::unpack_answers(text);
    if (const char* file = std::getenv(hooks::search_variable)) searcher_.emplace(file);
  }

  void start(void* inside_kokkos) { inside_kokkos_ = inside_kokkos; }

  void begin(std::string_view name, tally::Kind kind, std::string_view back_end) {
    // A launch from inside another.
    if (++depth_ > 1) return answer_with({});
    launch_.name = name;
    launch_.back_end = back_end;
    is_for_ = kind == tally::Kind::kernel;
    const auto found = known_.find(name);
    if (found == known_.end() || !fits(found->second)) return answer_with({});
    Known& known = found->second;
    // Launches that are not steps of the search keep their own policy, which is known to be right.
    const auto config = known.search ? known.search->begin() : std::nullopt;
    answer_with(config ? hooks::fractions_of(known.kernel, *config) : known.fractions);
    if (!config) return;
    timed_ = known.search.get();
    fence();
    start_ = now();
  }

  // A team's variables end in _vector_length and _team_size, and a tile's in _tile_size_0 and so on.
  void declare(std::string_view name) {
    if (!switch_) {
      using Callback = HookSwitch::Callback;
      switch_.emplace(inside_kokkos_, reinterpret_cast<Callback>(kokkosp_declare_output_type),
                      reinterpret_cast<Callback>(kokkosp_declare_input_type),
                      reinterpret_cast<Callback>(kokkosp_request_values));
    }
    const std::string_view ending = name.starts_with(launch_.name) ? name.substr(launch_.name.size()) : "";
    if (depth_ != 1 || (ending != "_team_size" && !ending.starts_with("_tile_size_"))) return answer_with({});
    launch_.rank = ending == "_team_size" ? 0 : ending.back() - '0' + 1;
    has_declared_ = true;
    answer_with(hooks::can_answer(launch_, is_for_) ? from_table(launch_) : hooks::Fractions());
  }

  void request(std::span<KokkosVariable> variables) const {
    if (depth_ != 1 || variables.size() != fractions_.size()) return;
    for (std::size_t i = 0; i < variables.size(); ++i) variables[i].number = fractions_[i];
  }

  void end() {
    depth_ = std::max(0, depth_ - 1);
    if (depth_ > 0) return;
    if (timed_ != nullptr) {
      fence();
      std::exchange(timed_, nullptr)->end(seconds_between(start_, now()));
    }
    if (std::exchange(has_declared_, false)) meet();
  }

  std::mutex mutex;

 private:
  struct Known {
    hooks::Kernel kernel;
    hooks::Fractions fractions{};
    std::unique_ptr<HookSearch> search{};
    /// Whether policies of different kinds have this label, so that there is no telling which a launch has.
    bool is_mixed = false;
  };

  bool fits(const Known& known) const {
    return !known.is_mixed && known.kernel.back_end == launch_.back_end && hooks::can_answer(known.kernel, is_for_);
  }

  void answer_with(const hooks::Fractions& fractions) {
    fractions_ = fractions;
    if (switch_) switch_->set(!fractions.empty());
  }

  void meet() {
    const auto [place, is_new] = known_.try_emplace(launch_.name, Known{.kernel = launch_});
    Known& known = place->second;
    known.is_mixed = known.is_mixed || known.kernel.rank != launch_.rank;
    const bool can_answer = fits(known);
    if (is_counting()) {
      add_row(can_answer ? tally::Kind::hooked : tally::Kind::unanswerable, launch_.name, launch_.rank,
              std::ranges::find(back_end_names, launch_.back_end) - back_end_names.begin());
    }
    if (!is_new || !can_answer) return;
    known.fractions = from_table(launch_);
    if (searcher_) known.search = searcher_->search_for(launch_);
    const auto answer = std::ranges::find(answers_, launch_.key(), &hooks::Answer::key);
    if (known.fractions.empty() && answer != answers_.end())
      fmt::print(stderr, "teamtune: warning: '{}' was tuned on {}, so it keeps its own policy on this {}\n",
                 printable(launch_.name), printable(answer->gpu), gpu_name(launch_.back_end));
  }

  hooks::Fractions from_table(const hooks::Kernel& kernel) const {
    for (const hooks::Answer& answer : answers_) {
      if (answer.key == kernel.key() && (runs_on_host(kernel.back_end) || answer.gpu == gpu_name(kernel.back_end)))
        return hooks::parse_fractions(answer.fractions, hooks::fractions_asked(kernel.rank));
    }
    return {};
  }

  std::vector<hooks::Answer> answers_;
  std::optional<Searcher> searcher_;
  void* inside_kokkos_ = nullptr;
  std::optional<HookSwitch> switch_;
  std::map<std::string, Known, std::less<>> known_;

  // The launch in progress. Kokkos's hooks are not made for several threads that launch at once.
  int depth_ = 0;
  hooks::Kernel launch_;
  bool is_for_ = false;
  bool has_declared_ = false;
  hooks::Fractions fractions_;
  HookSearch* timed_ = nullptr;
  timespec start_{};
};

Hooks& the_hooks() {
  // Never destroyed, since a static destructor may launch a kernel.
  static Hooks& hooks = *new Hooks;
  return hooks;
}

// An exception cannot pass through Kokkos's C interface.
template <class Action>
void with_hooks(const Action& action) {
  try {
    const std::scoped_lock lock(the_hooks().mutex);
    action(the_hooks());
  } catch (const std::exception& error) {
    fmt::print(stderr, "teamtune: error: {}\n", error.what());
    std::fflush(nullptr);
    ::_exit(3);
  }
}

[[gnu::constructor]] void listen() {
  listener = {.on_start = [](void* inside_kokkos) { with_hooks([&](Hooks& hooks) { hooks.start(inside_kokkos); }); },
              .on_begin =
                  [](std::string_view name, tally::Kind kind, std::string_view back_end) {
                    with_hooks([&](Hooks& hooks) { hooks.begin(name, kind, back_end); });
                  },
              .on_end = [] { with_hooks([](Hooks& hooks) { hooks.end(); }); }};
}

}  // namespace

void kokkosp_declare_output_type(const char* name, std::size_t /*id*/, void* /*info*/) {
  with_hooks([&](Hooks& hooks) { hooks.declare(name); });
}

void kokkosp_request_values(std::size_t /*context*/, std::size_t /*inputs*/, const KokkosVariable* /*input*/,
                            std::size_t count, KokkosVariable* variables) {
  with_hooks([&](const Hooks& hooks) { hooks.request({variables, count}); });
}

}  // namespace teamtune::tool
