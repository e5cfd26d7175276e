// Where an application's sites come in, and where an error of ours ends it.

#include <fmt/format.h>
#include <unistd.h>

#include <mutex>
#include <teamtune/errors.hpp>

#include "platform/host.hpp"
#include "platform/runtime.hpp"
#include "runtime/site/session.hpp"
#include "verify/undeclared_writes.hpp"

namespace teamtune::detail {
namespace {

// To run on untuned would only keep the user waiting for the error, and the application may catch what we throw.
[[noreturn]] void end_application(Session* session, SiteEvent::Kind kind, const char* reason) {
  try {
    if (session == nullptr) throw RunError(reason);
    session->report({.kind = kind, .text = reason});
  } catch (const RunError&) {
    fmt::print(stderr, "teamtune: error: {}\n", reason);
  }
  std::fflush(nullptr);
  ::_exit(kind == SiteEvent::Kind::input_error ? 2 : 3);
}

}  // namespace

bool prepare_for_sites() {
  if (!environment(site_variable).empty()) track_views();
  return true;
}

SiteMode site_mode() {
  static const SiteMode mode = [] {
    const bool has_table = !environment("TEAMTUNE_TABLE").empty();
    if (!environment(site_variable).empty()) return has_table ? SiteMode::checking : SiteMode::tuning;
    return has_table ? SiteMode::table : SiteMode::plain;
  }();
  return mode;
}

void reach_site(const Site& site) {
  // The launch around this one may hold the lock, and cannot end without this thread.
  if (site.world.empty() && kokkos().is_inside_kernel()) return site.launch_default();
  // Never destroyed, since a static destructor may reach a site.
  static auto* const mutex = new std::recursive_mutex;
  static Session* session = nullptr;
  const std::scoped_lock lock(*mutex);
  try {
    if (session == nullptr) session = new Session(environment(site_variable));
    session->reach(site);
  } catch (const InputError& error) {
    end_application(session, SiteEvent::Kind::input_error, error.what());
  } catch (const RunError& error) {
    end_application(session, SiteEvent::Kind::run_error, error.what());
  }
}

}  // namespace teamtune::detail
