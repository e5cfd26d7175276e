// Times each winner in some results folders against the vendor's library, and Kokkos Kernels: peers DIR...

#include "peers.hpp"

#include <cmath>
#include <cstdio>
#include <map>

#include "common.hpp"
#include "launch/launch_timer.hpp"
#include "launch/policy_kind.hpp"
#include "measure/sampling.hpp"
#include "support/text.hpp"
#include "table/table.hpp"
#include "team/transpose.hpp"

namespace teamtune::benchmarks {
namespace {

// A sample is some milliseconds of launches, after some that fill the caches.
std::function<double()> sampler(const std::function<void()>& launch) {
  // Ours and theirs alike are timed as `tune` does it, so on a GPU neither pays for the host's part of a launch.
  const auto timer = std::make_shared<LaunchTimer>(launch, DeviceClock::of_this_thread(backend().name));
  const auto time = [timer](std::int64_t launches) { return timer->seconds_each(launches); };
  return [time] {
    const double first = time(1);
    if (const std::int64_t more = settling_launches(first, on_gpu) - 1; more > 0) time(more);
    return time(batch_for(first, 4e-3));
  };
}

template <class Data>
Peers all_peers(const Data& data) {
  Peers peers = vendor_peers(data);
#ifdef TEAMTUNE_HAS_KOKKOS_KERNELS
  for (Peer& peer : kokkos_kernels_peers(data)) peers.push_back(std::move(peer));
#endif
  return peers;
}

// A peer must turn `output` into what `ours` is. It starts from zeros, since some multiply what was there by zero.
template <class Output, class Ours, class Error>
void require_agreement(const Peer& peer, const Output& output, const Ours& ours, const Error& error) {
  const detail::OutputCheck agreement = detail::make_output_check(output, ours, error);
  Kokkos::deep_copy(output, 0);
  peer.run();
  Kokkos::fence();
  if (const std::string fault = agreement.check(); !fault.empty())
    throw RunError(peer.library + " disagrees: " + fault);
}

class Comparison {
 public:
  void add(const Entry& entry) {
    Setup setup;
    setup.problem = entry.id.problem;
    TeamProblem problem(setup);
    if (entry.id.workload == "gemv") {
      problem.text("precision") == "double" ? add_gemv<double>(entry, problem) : add_gemv<float>(entry, problem);
    } else if (entry.id.workload == "spmv") {
      kernels::SpmvMatrix matrix(kernels::load_matrix(problem.text("matrix"), static_cast<int>(problem.size("rows"))),
                                 problem);
      const kernels::SpmvData& data = matrix.data();
      compare(entry, [&](const Config& config) { return matrix.launch(config); }, all_peers(data), data.y, data.y);
    } else if (entry.id.workload == "batched_gemm") {
      const auto data = kernels::make_batched_gemm(problem);
      compare(
          entry, [&](const Config& config) { return kernels::batched_gemm_launch(data, config); }, all_peers(data),
          data.c, data.c);
    } else if (entry.id.workload == "transpose" && on_gpu) {
      add_transpose(entry, problem);
    }
  }

  void print_means() const {
    for (const auto& [name, ratios] : ratios_) {
      double logs = 0;
      for (const double ratio : ratios) logs += std::log(ratio);
      std::printf("%s: geometric mean %.3f, least %.3f, over %zu problems\n", name.c_str(),
                  std::exp(logs / static_cast<double>(ratios.size())), std::ranges::min(ratios), ratios.size());
    }
  }

 private:
  template <class Scalar>
  void add_gemv(const Entry& entry, TeamProblem& problem) {
    const auto with = [&](const auto& data) {
      compare(
          entry, [&](const Config& config) { return kernels::gemv_launch(data, config); }, all_peers(AnyGemv(data)),
          data.y, data.y, std::numeric_limits<Scalar>::epsilon() * static_cast<double>(data.x.size() + 16));
    };
    if (problem.text("layout") == "right") return with(kernels::make_gemv<Scalar, Kokkos::LayoutRight>(problem));
    with(kernels::make_gemv<Scalar, Kokkos::LayoutLeft>(problem));
  }

  // The copy, read in the other layout, is the transpose.
  void add_transpose(const Entry& entry, TeamProblem& problem) {
    const auto data = kernels::make_transpose(problem);
    const kernels::TransposeData::Matrix copy(data.out.data(), data.in.extent(0), data.in.extent(1));
    const Kokkos::View<double**, Kokkos::LayoutLeft> copy_transposed(data.out.data(), data.in.extent(1),
                                                                     data.in.extent(0));
    compare(
        entry, [&](const Config& config) { return kernels::transpose_launch(data, config); },
        {{"device copy", [&] { Kokkos::deep_copy(ExecutionSpace(), copy, data.in); }}}, copy_transposed, data.out);
  }

  template <class Output, class Ours, class Error = std::nullopt_t>
  void compare(const Entry& entry, const LaunchFactory& factory, const Peers& peers, const Output& peer_output,
               const Ours& our_output, const Error& error = std::nullopt) {
    const BoundLaunch ours(factory, entry.best.config, "teamtune::peers");
    std::vector<std::function<double()>> samplers{sampler(ours)};
    for (const Peer& peer : peers) {
      ours();
      require_agreement(peer, peer_output, our_output, error);
      samplers.push_back(sampler(peer.run));
    }
    if (!peers.empty()) report(entry.id, peers, interleave(samplers, 40));
  }

  // Our samples come first.
  void report(const ProblemId& id, const Peers& peers, const std::vector<std::vector<double>>& samples) {
    std::map<std::string, std::size_t> fastest;
    for (std::size_t i = 0; i < peers.size(); ++i) {
      std::size_t& best = fastest.emplace(peers[i].library, i).first->second;
      if (typical(samples[i + 1]) < typical(samples[best + 1])) best = i;
    }
    std::printf("%s: ours %s\n", id.text().c_str(), format_seconds(typical(samples.front())).c_str());
    for (const auto& [library, i] : fastest) {
      const Ratio ratio = estimate_speedup({samples[i + 1], Trim::fifths}, {samples.front(), Trim::fifths}).interval();
      const std::string name = peers[i].way.empty() ? library : library + ", " + peers[i].way;
      std::printf("  %s: %s, peer/ours %.3f (%.3f to %.3f)\n", name.c_str(),
                  format_seconds(typical(samples[i + 1])).c_str(), ratio.value, ratio.low, ratio.high);
      ratios_[library + ", " + id.workload].push_back(ratio.value);
      ratios_[library].push_back(ratio.value);
    }
    std::fflush(stdout);
  }

  std::map<std::string, std::vector<double>> ratios_;
};

}  // namespace
}  // namespace teamtune::benchmarks

int main(int argc, char** argv) {
  return teamtune::benchmarks::report_errors([&] {
    if (argc < 2 || teamtune::benchmarks::has_flag(argc, argv))
      throw teamtune::InputError("usage: peers RESULTS_FOLDER...");
    const teamtune::Runtime runtime({});
    teamtune::benchmarks::Comparison comparison;
    for (int i = 1; i < argc; ++i) {
      const teamtune::Journal journal = teamtune::read_journal(teamtune::journal_in(argv[i]));
      for (const teamtune::ProblemRecord& record : journal.problems()) {
        if (const auto entry = make_entry(journal, record)) comparison.add(*entry);
      }
    }
    comparison.print_means();
  });
}
