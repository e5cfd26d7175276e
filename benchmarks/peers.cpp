// Times each winner in a results folder against the vendor library: peers DIR

#include "peers.hpp"

#include <chrono>
#include <cstdio>
#include <teamtune/table.hpp>
#include <teamtune/text.hpp>

#include "common.hpp"
#include "kinds/team/resolve.hpp"
#include "team/transpose.hpp"

namespace teamtune::benchmarks {
namespace {

std::function<double()> sampler(const std::function<void()>& launch) {
  return [launch] {
    constexpr int launches = 8;
    launch();
    Kokkos::fence();
    const auto start = std::chrono::steady_clock::now();
    for (int i = 0; i < launches; ++i) launch();
    Kokkos::fence();
    return std::chrono::duration<double>(std::chrono::steady_clock::now() - start).count() / launches;
  };
}

// Runs a peer into poisoned `output`, which must come out like `ours`.
template <class Output, class Ours>
void require_agreement(const Peer& peer, const Output& output, const Ours& ours) {
  const detail::OutputCheck agreement = detail::make_output_check(output, ours, std::nullopt);
  agreement.poison();
  Kokkos::fence();
  peer.run();
  Kokkos::fence();
  if (const std::string fault = agreement.check(); !fault.empty()) throw RunError(peer.name + " disagrees: " + fault);
}

template <class Output, class Ours>
void compare(const Entry& entry, const LaunchFactory& factory, const Peers& peers, const Output& peer_output,
             const Ours& our_output) {
  if (peers.empty()) return;
  const BoundLaunch ours(factory, entry.best.config, "teamtune::peers");
  std::vector<std::function<double()>> samplers{sampler(ours)};
  for (const Peer& peer : peers) {
    ours();
    require_agreement(peer, peer_output, our_output);
    samplers.push_back(sampler(peer.run));
  }
  const auto samples = interleave(samplers, 60);
  const auto fastest = std::min_element(samples.begin() + 1, samples.end(),
                                        [](const auto& a, const auto& b) { return typical(a) < typical(b); });
  const Ratio ratio = paired_ratio(*fastest, samples.front(), 0.05);
  std::printf("%s: ours %s, %s %s, peer/ours %.3f (%.3f to %.3f)\n", entry.id.text().c_str(),
              format_seconds(typical(samples.front())).c_str(), peers[fastest - samples.begin() - 1].name.c_str(),
              format_seconds(typical(*fastest)).c_str(), ratio.value, ratio.low, ratio.high);
}

void compare_entry(const Entry& entry) {
  const Settings& values = entry.id.problem;
  Setup setup;
  setup.problem = values;
  TeamProblem problem(setup);
  if (entry.id.workload == "gemv" && values.at("layout") == "right" && values.at("precision") == "double") {
    const auto data = kernels::make_gemv<double, Kokkos::LayoutRight>(problem);
    compare(
        entry, [&](const Config& config) { return kernels::gemv_launch(data, config); }, gemv_peers(data), data.y,
        data.y);
  } else if (entry.id.workload == "spmv") {
    kernels::SpmvMatrix matrix(kernels::load_matrix(problem.text("matrix"), static_cast<int>(problem.size("rows"))),
                               problem);
    const kernels::SpmvData& data = matrix.data();
    compare(entry, [&](const Config& config) { return matrix.launch(config); }, spmv_peers(data), data.y, data.y);
  } else if (entry.id.workload == "batched_gemm") {
    const auto data = kernels::make_batched_gemm(problem);
    compare(
        entry, [&](const Config& config) { return kernels::batched_gemm_launch(data, config); },
        batched_gemm_peers(data), data.c, data.c);
  } else if (entry.id.workload == "transpose" && on_gpu) {
    // The copy, read in the other layout, is the transpose.
    const auto data = kernels::make_transpose(problem);
    const kernels::TransposeData::Matrix copy(data.out.data(), data.in.extent(0), data.in.extent(1));
    const Kokkos::View<double**, Kokkos::LayoutLeft> copy_transposed(data.out.data(), data.in.extent(1),
                                                                     data.in.extent(0));
    compare(
        entry, [&](const Config& config) { return kernels::transpose_launch(data, config); },
        {{"device copy", [&] { Kokkos::deep_copy(ExecutionSpace(), copy, data.in); }}}, copy_transposed, data.out);
  }
}

}  // namespace
}  // namespace teamtune::benchmarks

int main(int argc, char** argv) {
  return teamtune::benchmarks::report_errors([&] {
    if (argc != 2) throw teamtune::InputError("usage: peers RESULTS_FOLDER");
    const teamtune::Journal journal = teamtune::read_journal(teamtune::journal_in(argv[1]));
    const teamtune::Runtime runtime({});
    for (const teamtune::ProblemRecord& record : journal.problems()) {
      if (const auto entry = make_entry(journal, record)) teamtune::benchmarks::compare_entry(*entry);
    }
  });
}
