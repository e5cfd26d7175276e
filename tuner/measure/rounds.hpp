#pragma once

#include "measure/confirmation.hpp"

namespace teamtune {

/// Like `confirm`, for finalists that other processes have timed: they keep their samples and batches, and gain more.
Confirmation confirm_again(Experiment& experiment, const Confirmation& earlier, const Effort& effort,
                           std::uint64_t seed, const ConfirmationHooks& hooks);

}  // namespace teamtune
