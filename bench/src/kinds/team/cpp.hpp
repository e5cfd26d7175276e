#pragma once

#include <string>
#include <teamtune/records.hpp>

namespace teamtune {

/// A finalist's policy as C++, and its token pool on a second line if it has one.
std::string team_statements(const Measurement& finalist);

}  // namespace teamtune
