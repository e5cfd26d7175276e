#pragma once

#include <nlohmann/json_fwd.hpp>

namespace teamtune {

using Json = nlohmann::ordered_json;

}  // namespace teamtune
