#pragma once

#include <functional>
#include <vector>

#include "measure/tuning.hpp"

namespace teamtune {

/// The default, the incumbent, the `count` fastest others within twice the best time, the fastest one again with less
/// to spare, and the fastest of each group, as the record's roles define those. Only correct configs are chosen. A
/// withheld one is chosen only if it is the fastest of all, and comes last. Past the first three, a config that is
/// clearly slower than the default gets no place for its rank or its subgroup.
std::vector<Measurement> choose_finalists(const ProblemRecord& record, std::size_t count);

/// Like `choose_finalists`, but among the finalists of the record's confirmation, with the samples that they have
/// there.
Confirmation narrow_finalists(const ProblemRecord& record, std::size_t count);

/// Called before a finalist runs.
using OnFinalist = std::function<void(const Settings&)>;

/// Measures `finalists` on fresh samples, in rounds of shuffled order.
/// When one turns out wrong or cannot run, the result is that failed measurement alone.
Confirmation confirm(
    Experiment& experiment, const std::vector<Measurement>& finalists, const TuningPlan& plan,
    const OnFinalist& on_finalist = [](const Settings&) {});

/// Like `confirm`, for finalists that other processes have timed: they keep their samples and batches, and gain more.
Confirmation confirm_again(Experiment& experiment, const Confirmation& earlier, const TuningPlan& plan,
                           const OnFinalist& on_finalist);

}  // namespace teamtune
