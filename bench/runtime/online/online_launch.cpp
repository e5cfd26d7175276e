#include "runtime/online/online_launch.hpp"

#include <link.h>

#include <span>

#include "launch/policy_kind.hpp"
#include "platform/runtime.hpp"
#include "runtime/online/agreed.hpp"
#include "runtime/site/verified.hpp"

namespace teamtune {
namespace {

// The static variables of the program or library that has this object. A CPU's kernel reaches them with no pointer.
std::vector<Memory> static_memory_beside(const void* object) {
  struct Search {
    std::uintptr_t address;
    std::vector<Memory> found{};
  } search{reinterpret_cast<std::uintptr_t>(object)};
  ::dl_iterate_phdr(
      [](dl_phdr_info* library, std::size_t /*size*/, void* data) {
        auto& [address, found] = *static_cast<Search*>(data);
        bool has_it = false;
        found.clear();
        for (const ElfW(Phdr) & segment : std::span(library->dlpi_phdr, library->dlpi_phnum)) {
          const std::uintptr_t start = library->dlpi_addr + segment.p_vaddr;
          if (segment.p_type != PT_LOAD) continue;
          has_it = has_it || (address >= start && address < start + segment.p_memsz);
          if ((segment.p_flags & PF_W) == 0) continue;
          // NOLINTNEXTLINE(performance-no-int-to-ptr): the loader gives numbers
          found.push_back({.data = reinterpret_cast<void*>(start), .bytes = segment.p_memsz});
        }
        return has_it ? 1 : 0;
      },
      &search);
  return search.found;
}

std::size_t hash_of(const std::vector<Memory>& parts) {
  std::size_t hash = 0;
  for (const Memory& part : parts)
    hash += std::hash<std::string_view>()({static_cast<const char*>(part.data), part.bytes});
  return hash;
}

}  // namespace

OnlineLaunch::OnlineLaunch(const Setup& setup, const LaunchFactory& factory, const Ranks& ranks, FarViews& far_views)
    : setup_(setup), factory_(factory), ranks_(ranks), obstacle_(hold(far_views)) {
  if (on_any_rank(ranks, !obstacle_.empty()) && obstacle_.empty()) obstacle_ = "another rank cannot repeat it";
}

std::string OnlineLaunch::hold(FarViews& far_views) {
  const Settings config = setup_.workload->default_config();
  const BoundLaunch own(factory_, config, setup_.workload->name());
  const detail::LaunchParts& parts = own.launch().parts();
  site_.launch_default = own;
  site_.policy.departure = [launch = own.launch()](const Settings& other) {
    return kind_of(launch).departure(other, launch);
  };
  site_.words = parts.step_words;
  parts.kernel->add_memory(site_);
  fence();
  try {
    if (reaches_other_memory(site_))
      throw Skip("it may change memory that is no View, since it holds a pointer or a reference");
    add_reachable_views(site_, far_views);
    trial_.emplace(site_, Strictness{.tolerance = {}, .bitwise = false});
  } catch (const Skip& skip) {
    own();
    return skip.what();
  }
  const detail::Kernel& kernel = *parts.kernel;
  const std::vector<Memory> statics =
      backend().is_host() ? static_memory_beside(&typeid(kernel)) : std::vector<Memory>();
  bool has_changed_statics = false;
  site_.launch_default = [&] {
    const std::size_t before = hash_of(statics);
    own();
    has_changed_statics = hash_of(statics) != before;
  };
  try {
    const bool is_saved = trial_->launch_own_policy(far_views);
    site_.launch_default = own;
    if (!is_saved) return "it changes Views that its functor does not hold";
    if (has_changed_statics) return "a static variable changes while it runs";
    if (trial_->reference().changes_nothing()) return "its launches change no View, so no config can be checked";
    return trial_->reference().measure_repeats();
  } catch (const LeftAlone& reason) {
    return reason.what();
  } catch (const Skip& skip) {
    return skip.what();
  }
}

void OnlineLaunch::try_configs(const std::function<void(Experiment&)>& use) {
  const auto put_back = [&](const Settings& /*config*/, const std::string& changed) {
    trial_->restore_inputs();
    throw Skip("it changed " + changed);
  };
  Setup setup = setup_;
  setup.use = [&](Experiment& kernel, bool /*verifies*/) {
    VerifiedExperiment verified(kernel, {.site = site_, .launch = *trial_, .stream = {}, .on_scribble = put_back});
    AgreedExperiment agreed(verified, ranks_);
    use(agreed);
  };
  detail::tune_launch(setup, {.checks = {}, .reset = {}, .work = {}, .facts = trial_->reference().facts()}, factory_);
}

}  // namespace teamtune
