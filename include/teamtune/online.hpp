#pragma once

#include <Kokkos_Core.hpp>
#include <teamtune/detail/kokkos_memory.hpp>
#include <teamtune/detail/online.hpp>
#include <teamtune/detail/site.hpp>

namespace teamtune {
namespace detail {

/// Only a program that makes a tuner has its Views tracked, and that from before main.
template <class Space>
inline const bool tunes_online = connect(KokkosBackend::get()) && connect(KokkosMemory<Space>::get()) && track_views();

}  // namespace detail

/// Tunes one kernel on its program's own launches, and checks each config against the default's output. It has `run`,
/// `settled` and `config`. Use each tuner from one thread at a time.
class OnlineTuner : public detail::Online {
 public:
  template <class Space = ExecutionSpace>
  OnlineTuner(std::string workload, Settings problem, OnlineOptions options = {})
      : Online(std::move(workload), std::move(problem), std::move(options)) {
    static_cast<void>(&detail::tunes_online<Space>);
  }
};

}  // namespace teamtune
