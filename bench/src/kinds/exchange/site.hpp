#pragma once

#include <teamtune/detail/exchange_site.hpp>
#include <teamtune/experiment.hpp>
#include <teamtune/workload.hpp>

namespace teamtune {

const detail::Kind& exchange_site_kind();

/// The axes by which the table knows an exchange.
Settings exchange_problem(const detail::AgreedExchange& exchange);

/// On all ranks: the exchange on stand-ins. Throws Skip, on all of them, when it cannot be tuned. Only the experiment
/// of rank 0 is asked for its space, and only there is `setup` not null.
std::unique_ptr<Experiment> rehearse(const detail::AgreedExchange& exchange, detail::Rehearsal& rehearsal,
                                     double gap_seconds, const Setup* setup);

}  // namespace teamtune
