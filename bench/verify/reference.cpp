#include "verify/reference.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>

#include "platform/guard.hpp"
#include "platform/runtime.hpp"
#include "verify/facts.hpp"
#include "verify/freedom.hpp"

namespace teamtune {
namespace {

using Role = detail::SiteOutput::Role;

// Other configs add in orders that a few repeats of one do not show. The share is still of each number itself.
void allow_for_repeats(Standard& standard, const SavedOutput& saved) {
  standard.repeat_difference = std::max(standard.repeat_difference, saved.largest_difference());
  if (!standard.may_cancel) return;
  const Rounding rounding = rounding_of(saved.output().element);
  if (const double share = detail::rounding_factor * standard.repeat_difference / standard.typical;
      share < rounding.most_relative)
    standard.tolerance.relative = std::max(rounding.relative, share);
}

bool is_erratic(const Standard& standard, Element element) {
  const Rounding rounding = rounding_of(element);
  return standard.may_cancel &&
         standard.repeat_difference > std::max(rounding.remainder, rounding.most_relative * standard.typical);
}

}  // namespace

Reference::Reference(const detail::Site& site, const Strictness& strictness)
    : site_(site),
      tolerance_(strictness.tolerance.empty() ? site.tolerance
                                              : tolerance(strictness.tolerance.front(), strictness.tolerance.back())),
      is_bitwise_(strictness.bitwise) {
  for (detail::SiteOutput output : site.outputs) {
    output.element = element_in(site, output);
    saved_.emplace_back(std::move(output), room_);
  }
}

Reference::~Reference() {
  fence();
  for (const SavedOutput& saved : saved_) {
    if (saved.has_reference()) saved.restore_reference();
  }
}

void Reference::keep(SavedOutput& saved) {
  saved.keep_reference(room_);
  if (saved.output().role == Role::workspace) return;
  Standard standard{.is_bitwise = is_bitwise_};
  if (tolerance_ && !is_bitwise_) {
    standard.tolerance = *tolerance_;
  } else if (saved.has_real_numbers() && !is_bitwise_) {
    standard.tolerance.relative = rounding_of(saved.output().element).relative;
    standard.may_cancel = true;
  }
  checked_.push_back({.saved = &saved, .standard = standard});
}

void Reference::keep(const std::function<bool(const Memory&)>& has_changed) {
  const auto is_input = [&](const SavedOutput& saved) {
    return saved.output().role == Role::found && !has_changed(saved.output().memory);
  };
  if (room_.is_tight()) {
    saved_.remove_if(is_input);
    room_.measure_again();
  }
  for (SavedOutput& saved : saved_) {
    if (!is_input(saved)) keep(saved);
  }
}

std::vector<Memory> Reference::find_rewritten_views() {
  std::vector<Memory> rewritten;
  for (SavedOutput& saved : saved_) {
    if (saved.has_reference() || !saved.has_real_numbers()) continue;
    saved.spoil();
    launch();
    const bool is_output = saved.is_overwritten();
    for (const SavedOutput& each : saved_) each.restore_start();
    if (!is_output) continue;
    keep(saved);
    rewritten.push_back(saved.output().memory);
  }
  return rewritten;
}

bool Reference::restore_input(const Memory& memory) const {
  const auto found =
      std::ranges::find(saved_, memory.data, [](const SavedOutput& saved) { return saved.output().memory.data; });
  if (found != saved_.end()) found->restore_start();
  return found != saved_.end();
}

void Reference::drop_inputs() { saved_.remove_if(std::not_fn(&SavedOutput::has_reference)); }

void Reference::restore_start() const {
  for (const SavedOutput& saved : saved_) {
    if (saved.has_reference()) saved.restore_start();
  }
}

void Reference::launch() const {
  skip_on_exception([&] {
    site_.launch_default();
    fence();
  });
}

std::string Reference::measure_repeats() {
  for (auto& [saved, standard] : checked_) standard.typical = standard.may_cancel ? saved->typical_magnitude() : 0;
  constexpr int repeats = 3;
  for (int repeat = 0; repeat < repeats; ++repeat) {
    restore_start();
    launch();
    if (deviation().level == Deviation::Level::none) continue;
    repeats_exactly_ = false;
    for (auto& [saved, standard] : checked_) {
      if (!saved->has_real_numbers()) continue;
      allow_for_repeats(standard, *saved);
      if (!is_erratic(standard, saved->output().element)) continue;
      return fmt::format(
          "its own policy does not repeat: a value in {} moves by {:.2g}, where a typical one is {:.2g}; if that is "
          "harmless, set a tolerance",
          saved->output().label, standard.repeat_difference, standard.typical);
    }
    if (const Deviation found = deviation(); found.level == Deviation::Level::wrong)
      return "its own policy does not repeat: " + found.text;
  }
  return {};
}

// One other order may give the same bits by chance.
bool Reference::follows_order() const {
  const auto is_written = [](const Checked& checked) { return checked.saved->output().role != Role::result; };
  const auto differs = [&](const Checked& checked) {
    return is_written(checked) && checked.saved->deviation(checked.standard).level != Deviation::Level::none;
  };
  const auto differs_in = [&](int pieces) {
    if (!site_.policy.launch_backwards) return true;
    restore_start();
    skip_on_exception([&] {
      site_.policy.launch_backwards(pieces);
      fence();
    });
    return std::ranges::any_of(checked_, differs);
  };
  return std::ranges::any_of(checked_, is_written) && std::ranges::any_of(std::array{61, 23, 7}, differs_in);
}

// Threads seldom take over one another's work, so a few launches of such a config may well agree.
bool Reference::is_unsteady_with(const detail::Departure& departure) {
  const bool is_to_keep_bits = is_bitwise_ && departure.reorders && site_.policy.launch_backwards;
  if (!repeats_exactly_ || !(departure.varies || is_to_keep_bits)) return false;
  if (!follows_order_) follows_order_ = follows_order();
  return *follows_order_;
}

// Kokkos always writes a reduction's result.
bool Reference::changes_nothing() const {
  return std::ranges::all_of(checked_, [](const Checked& checked) {
    return checked.saved->output().role != Role::result && checked.saved->start_passes(checked.standard);
  });
}

bool Reference::make_telling() {
  if (!changes_nothing()) return true;

  // It may be writing what was there already, as when a loop repeats it on the same input.
  const auto each_with_real_numbers = [&](void (SavedOutput::*step)() const) {
    for (const Checked& checked : checked_) {
      if (checked.saved->has_real_numbers()) (checked.saved->*step)();
    }
  };
  restore_start();
  each_with_real_numbers(&SavedOutput::spoil);
  launch();
  each_with_real_numbers(&SavedOutput::spoil_start_where_overwritten);
  restore_start();
  launch();
  if (deviation().level != Deviation::Level::wrong && !changes_nothing()) return true;
  for (const Checked& checked : checked_) checked.saved->start_from_reference();
  return false;
}

Deviation Reference::deviation() const {
  Deviation worst;
  for (const auto& [saved, standard] : checked_) {
    Deviation found = saved->deviation(standard);
    if (saved->output().element == Element::opaque && !site_.is_instrumented)
      found.text += "; for a struct of doubles, say made_of<double>()";
    if (found.level > worst.level) worst = std::move(found);
    if (worst.level == Deviation::Level::wrong) break;
  }
  return worst;
}

std::uint64_t Reference::fingerprint() const {
  std::uint64_t hash = 0;
  for (const auto& [saved, standard] : checked_) {
    if (saved->output().element != Element::long_double) detail::sign(hash, checksum(saved->comparable()));
  }
  return hash;
}

Settings Reference::facts() const {
  Settings facts;
  for (const auto& [saved, standard] : checked_) {
    if (!saved->has_real_numbers()) continue;
    const auto widen = [&](const char* fact, double value) {
      facts.set(fact, std::max(value, facts.number_or(fact, 0)));
    };
    widen(relative_tolerance_fact, standard.tolerance.relative);
    widen(absolute_tolerance_fact, standard.tolerance.absolute);
    widen(repeat_difference_fact, standard.repeat_difference);
  }
  return facts;
}

}  // namespace teamtune
