#include "runtime/site/entry.hpp"

#include <fmt/format.h>
#include <unistd.h>

#include <mutex>
#include <teamtune/errors.hpp>

#include "platform/host.hpp"
#include "platform/runtime.hpp"
#include "runtime/site/session.hpp"

namespace teamtune {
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

void reach_site(Reached& reached) {
  // The launch around this one may hold the lock, and cannot end without this thread.
  if (reached.call() != nullptr && kokkos().is_inside_kernel()) return reached.labelled().launch_default();
  // Never destroyed, since a static destructor may reach a site.
  static auto* const mutex = new std::recursive_mutex;
  static Session* session = nullptr;
  const std::scoped_lock lock(*mutex);
  try {
    if (session == nullptr) {
      session = new Session(environment(site_variable));
      std::atexit([] {
        // Another thread may be at a site for good.
        if (const std::unique_lock last(*mutex, std::try_to_lock); last) session->end();
      });
    }
    session->reach(reached);
  } catch (const InputError& error) {
    end_application(session, SiteEvent::Kind::input_error, error.what());
  } catch (const RunError& error) {
    end_application(session, SiteEvent::Kind::run_error, error.what());
  }
}

}  // namespace teamtune
