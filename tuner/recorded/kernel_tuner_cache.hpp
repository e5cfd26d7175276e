#pragma once

#include <string_view>

#include "support/json_fwd.hpp"

namespace teamtune {

bool is_kernel_tuner_cache(std::string_view text);

/// The T4 document with the same results as a cache file of Kernel Tuner's. Throws InputError.
Json cache_as_t4(std::string_view text);

}  // namespace teamtune
