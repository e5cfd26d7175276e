#include "verify/freedom.hpp"

#include <algorithm>

#include "journal/roles.hpp"
#include "platform/build_digest.hpp"
#include "platform/kernel_types.hpp"
#include "platform/raw_memory.hpp"

namespace teamtune {
namespace {

template <class Test>
bool has_result_where(const detail::Site& site, const Test& test) {
  return std::ranges::any_of(site.outputs, [&](const detail::SiteOutput& output) {
    return output.role == detail::SiteOutput::Role::result && test(output);
  });
}

// A struct of the user's own may be a value with its location, too.
bool breaks_ties(const detail::Site& site) {
  return has_result_where(site, [&](const detail::SiteOutput& result) {
    return result.is_location || element_in(site, result) == Element::opaque;
  });
}

}  // namespace

Settings kernel_facts(const detail::Site& site) {
  const KernelIdentity& identity = identity_of(*site.kernel);
  Settings facts{{kernel_fact, identity.name},
                 {kernel_family_fact, identity.family},
                 {kernel_bytes_fact, site.kernel->known->bytes},
                 {like_kernels_fact, count_like(*site.kernel)}};
  if (site.is_reduction) facts.set(detail::reduces_fact, 1);
  if (!site.is_labelled) facts.set(unlabelled_fact, 1);
  if (site.is_reduction && site.struct_element != Element::opaque) facts.set(made_of_fact, 1);
  if (!why_forbidden(site, {.varies = true}, false).empty()) facts.set(keeps_fact, "schedule");
  if (!why_forbidden(site, {.reorders = true}, false).empty()) facts.set(keeps_fact, "order");
  return facts;
}

OpeningWords words_for(detail::Opening opening) {
  if (opening == detail::Opening::simd)
    return {"forces SIMD", "neighbouring items share no memory", "simd_safe()", "--simd-safe"};
  return {"changes the team shape", "the kernel is right for every team shape", "any_team_shape()", "--any-team-shape"};
}

std::string build_identity(const detail::Site& site) { return build_digest_at(site.kernel); }

Element element_in(const detail::Site& site, const detail::SiteOutput& output) {
  return output.element == Element::opaque ? site.struct_element : output.element;
}

bool adds_reals(const detail::Site& site) {
  // Copies whose sum has the same bits may still round otherwise as they are added to their View, one by one.
  const auto scatters_reals = [](const detail::SiteOutput& output) {
    return output.is_summed && is_real(output.element);
  };
  return std::ranges::any_of(site.outputs, scatters_reals) ||
         has_result_where(site, [&](const detail::SiteOutput& result) {
           return is_real(element_in(site, result)) && !result.is_extreme;
         });
}

std::string why_forbidden(const detail::Site& site, const detail::Departure& departure, bool is_bitwise) {
  if (departure.reorders && breaks_ties(site))
    return "in another order, a reduction to a location or a struct may break a tie the other way";
  // A launch that happens to leave every state as it was says nothing of one that draws on other items.
  if (departure.reorders && std::ranges::any_of(site.outputs, &detail::SiteOutput::is_per_thread))
    return "it may give threads other items, and so other random numbers or parts of a ScatterView";
  if (departure.needs == detail::Opening::simd && std::ranges::any_of(site.outputs, &detail::SiteOutput::is_summed))
    return "the items of one thread share its part of a ScatterView";
  if (departure.varies && adds_reals(site)) return "a dynamic schedule would make this sum differ from run to run";
  if (departure.reorders && is_bitwise && adds_reals(site)) return "in another order, this sum has other bits";
  return {};
}

}  // namespace teamtune
