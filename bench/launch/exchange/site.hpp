#pragma once

#include <teamtune/detail/exchange_site.hpp>
#include <teamtune/workload.hpp>

#include "measure/experiment.hpp"
#include "table/facts.hpp"

namespace teamtune {

const detail::Kind& exchange_site_kind();

/// The axes by which the table knows an exchange.
Settings exchange_problem(const detail::AgreedExchange& exchange);

/// Whether the variant has been known to end a program, or to read past its buffers, in a shape in which it was not
/// tuned.
bool may_die_of_check(const detail::AgreedExchange& exchange, const detail::Variant& variant);

/// What such a variant's entry has as its `shape_fact`.
std::string shape_text(const detail::AgreedExchange& exchange, const detail::Variant& variant);

/// Tells the user, once, why the exchange runs its default.
void warn_of_default(const detail::AgreedExchange& exchange, const std::string& reason);

/// On all ranks: the exchange on stand-ins. Throws Skip, on all of them, when it cannot be tuned. Only the experiment
/// of rank 0 is asked for its space, and only there is `setup` not null.
std::unique_ptr<Experiment> dry_exchange(const detail::AgreedExchange& exchange, detail::DryRun& dry_run,
                                         double gap_seconds, const Setup* setup);

}  // namespace teamtune
