#pragma once

// What may be chosen for a site at all.

#include <string>

#include "platform/site.hpp"
#include "table/facts.hpp"

namespace teamtune {

/// All that the entries of a kernel say of it. The site must have its memory.
Settings kernel_facts(const detail::Site& site);

/// How messages speak of what must be opened.
struct OpeningWords {
  const char* change;
  const char* promise;
  const char* at_site;
  const char* flag;
};
OpeningWords words_for(detail::Opening opening);

/// Differs between builds, and between two kernels of one build.
std::string build_identity(const detail::Site& site);

/// An output's numbers, as far as the site has said what its structs hold.
detail::Element element_in(const detail::Site& site, const detail::SiteOutput& output);

/// Whether a result or a ScatterView is a sum or product of reals, whose last digits follow the order of its terms.
bool adds_reals(const detail::Site& site);

/// Why such a config could change the site's result on other data; empty when it cannot.
std::string why_forbidden(const detail::Site& site, const detail::Departure& departure, bool is_bitwise);

}  // namespace teamtune
