#pragma once

#include <cstdint>
#include <functional>
#include <utility>

namespace teamtune {

/// Narrows the sizes at which the lower and the upper algorithm are known to win, until they are within a tenth of each
/// other or one `unit` apart.
std::pair<std::int64_t, std::int64_t> bisect(std::int64_t below, std::int64_t above, std::int64_t unit,
                                             const std::function<bool(std::int64_t)>& upper_wins);

}  // namespace teamtune
