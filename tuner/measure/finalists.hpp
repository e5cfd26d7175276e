#pragma once

#include "measure/confirmation.hpp"

namespace teamtune {

/// Like `choose_finalists`, but among the finalists of the record's confirmation, with the samples that they have
/// there.
Confirmation narrow_finalists(const ProblemRecord& record, std::size_t count);

}  // namespace teamtune
