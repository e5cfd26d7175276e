// An application for interface_costs.py, which compiles it. It asks for each line "LABEL SIZE" of a file, and prints
// the seconds of its first question and the mean of the others. With ROUNDS it asks them all again, and prints that
// mean too.
//
//   interface_asker instrumented|site|call|tuned FILE [ROUNDS]
//
// With TEAMTUNE_LOOKUP_HEADER, which names an exported header, it asks only that and has no Kokkos.

#ifdef TEAMTUNE_LOOKUP_HEADER
#include TEAMTUNE_LOOKUP_HEADER
#else
#include <Kokkos_Core.hpp>
#endif
#ifdef TEAMTUNE_LINKED
#include <teamtune/apply.hpp>
#include <teamtune/parallel.hpp>
#endif

#include <cstdio>
#include <cstdlib>
#include <ctime>
#include <fstream>
#include <span>
#include <string>
#include <vector>

struct Question {
  std::string label;
  long size = 0;
};

// With one thread that waits for nothing, this is the wall time of an idle machine.
double cpu_seconds() {
  timespec now{};
  ::clock_gettime(CLOCK_THREAD_CPUTIME_ID, &now);
  return static_cast<double>(now.tv_sec) + (1e-9 * static_cast<double>(now.tv_nsec));
}

template <class Ask>
int print_times(int argc, char** argv, const Ask& ask) {
  std::vector<Question> questions;
  std::ifstream in(argv[2]);
  for (Question question; in >> question.label >> question.size;) questions.push_back(question);
  if (questions.empty()) return 2;
  bool is_answered = true;
  const auto print_mean = [&](std::span<const Question> some, long rounds) {
    const double start = cpu_seconds();
    for (long round = 0; round < rounds; ++round) {
      for (const Question& question : some) is_answered = ask(question) && is_answered;
    }
    std::printf("%g ", some.empty() ? 0 : (cpu_seconds() - start) / static_cast<double>(rounds * std::ssize(some)));
  };
  print_mean(std::span(questions).first(1), 1);
  print_mean(std::span(questions).subspan(1), 1);
  if (argc > 3) print_mean(questions, std::strtol(argv[3], nullptr, 10));
  return is_answered ? 0 : 1;
}

#ifdef TEAMTUNE_LOOKUP_HEADER

int main(int argc, char** argv) {
  const char* const cpu = std::getenv("ASKER_CPU");
  return print_times(argc, argv, [&](const Question& question) {
    return teamtune_table::lookup(question.label.c_str(), {{"size", question.size}}, nullptr, cpu) != nullptr;
  });
}

#else

// So little that a launch takes the same time at any size, unless `values` is there for a tuner to look at.
struct Touch {
  Kokkos::View<double*> values;
  KOKKOS_FUNCTION void operator()(std::int64_t i) const {
    if (values.extent(0) > 0) values(i) += 1;
  }
};

int main(int argc, char** argv) {
  const Kokkos::ScopeGuard kokkos(argc, argv);
  if (argc < 3) return 2;
  const std::string way = argv[1];
  const Touch touch{Kokkos::View<double*>("values", way == "tuned" ? 4096 : 0)};
#ifdef TEAMTUNE_LINKED
  if (way == "call") {
    return print_times(argc, argv, [](const Question& question) {
      return teamtune::table().lookup(question.label, {{"size", question.size}}).match != teamtune::Match::fallback;
    });
  }
  if (way == "site") {
    return print_times(argc, argv, [&](const Question& question) {
      teamtune::parallel_for(question.label, Kokkos::RangePolicy<>(0, question.size), touch);
      return true;
    });
  }
#endif
  return print_times(argc, argv, [&](const Question& question) {
    Kokkos::parallel_for(question.label, Kokkos::RangePolicy<>(0, question.size), touch);
    return true;
  });
}

#endif
