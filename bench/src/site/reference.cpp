#include "site/reference.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "kinds/guard.hpp"
#include "plan/site_plan.hpp"

namespace teamtune {
namespace {

using Role = detail::SiteOutput::Role;

// What rounding does to a type of number.
struct Rounding {
  /// The tolerance that `verify` has, too.
  double relative;
  /// Repeats that differ by more than this share of a typical value, and by more than `noise`, have some other cause.
  double most_relative;
  /// What is left when terms of ordinary size cancel, as the forces in a perfect lattice do.
  double noise;
};

Rounding rounding_of(Element element) {
  return element == Element::float32 ? Rounding{.relative = 1e-4, .most_relative = 1e-2, .noise = 1e-4}
                                     : Rounding{.relative = 1e-10, .most_relative = 1e-7, .noise = 1e-9};
}

}  // namespace

Reference::Reference(const detail::Site& site, std::optional<detail::Tolerance> tolerance)
    : site_(site), tolerance_(tolerance), saved_(save_outputs(site)) {}

Reference::~Reference() {
  if (!is_kept_) return;
  fence();
  for (const SavedOutput& saved : saved_) saved.restore_reference();
}

void Reference::keep() {
  for (const SavedOutput& saved : saved_) saved.keep_reference();
  is_kept_ = true;
}

void Reference::restore_start() const {
  for (const SavedOutput& saved : saved_) saved.restore_start();
}

void Reference::launch() const {
  skip_on_exception([&] {
    site_.launch_default();
    fence();
  });
}

void Reference::allow(Checked& checked) const {
  if (tolerance_) {
    checked.allowance = {.relative = tolerance_->relative,
                         .absolute = tolerance_->absolute + (tolerance_->relative * checked.typical)};
    return;
  }
  // Other configs add in orders that a few repeats of one do not show.
  constexpr double repeat_factor = 16;
  const Rounding rounding = rounding_of(checked.saved->output().element);
  if (checked.repeat_difference > std::max(rounding.noise, rounding.most_relative * checked.typical)) {
    throw Skip(fmt::format(
        "its own policy does not repeat: a value in {} moves by {:.2g}, where a typical one is {:.2g}; if that is "
        "harmless, set a tolerance",
        checked.saved->output().label, checked.repeat_difference, checked.typical));
  }
  checked.allowance = {.relative = rounding.relative,
                       .absolute = (rounding.relative * checked.typical) + (repeat_factor * checked.repeat_difference),
                       .allows_cancellation = true};
}

void Reference::measure_repeats() {
  constexpr int repeats = 3;
  for (int repeat = 0; repeat < repeats; ++repeat) {
    restore_start();
    launch();
    for (Checked& checked : checked_) {
      if (!checked.saved->has_real_numbers()) continue;
      checked.repeat_difference = std::max(checked.repeat_difference, checked.saved->largest_difference());
      allow(checked);
    }
    if (const std::string fault = mismatch(); !fault.empty()) throw Skip("its own policy does not repeat: " + fault);
  }
}

// Kokkos always writes a reduction's result.
bool Reference::changes_nothing() const {
  return std::ranges::all_of(checked_, [](const Checked& checked) {
    return checked.saved->output().role != Role::result && checked.saved->start_passes(checked.allowance);
  });
}

bool Reference::calibrate() {
  for (const SavedOutput& saved : saved_) {
    if (saved.output().role == Role::workspace) continue;
    checked_.push_back({.saved = &saved, .typical = saved.has_real_numbers() ? saved.typical_magnitude() : 0});
  }
  measure_repeats();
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
  return mismatch().empty() && !changes_nothing();
}

std::string Reference::mismatch() const {
  for (const Checked& checked : checked_) {
    const std::string fault = checked.saved->mismatch(checked.allowance);
    if (fault.empty()) continue;
    const bool is_struct = checked.saved->output().element == Element::opaque;
    return fault + (is_struct ? "; for a struct of doubles, say made_of<double>()" : "");
  }
  return {};
}

Settings Reference::facts() const {
  Settings facts;
  for (const Checked& checked : checked_) {
    if (!checked.saved->has_real_numbers()) continue;
    const auto widen = [&](const char* fact, double value) {
      facts.set(fact, std::max(value, facts.number_or(fact, 0)));
    };
    widen(relative_tolerance_fact, checked.allowance.relative);
    widen(absolute_tolerance_fact, checked.allowance.absolute);
    widen(repeat_difference_fact, checked.repeat_difference);
    if (checked.allowance.allows_cancellation) facts.set(cancellation_fact, "allowed");
  }
  return facts;
}

}  // namespace teamtune
