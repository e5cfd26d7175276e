// Sites whose option `form` is much faster than its default, and has a fault or only rounds another way.

#include <array>
#include <cmath>
#include <cstdlib>
#include <fstream>
#include <utility>
#include <vector>

#include "modes.hpp"

namespace sites {

// Adds to each number its terms, from first to last or the other way round.
template <class Number>
struct AddTerms {
  Kokkos::View<Number*> x;
  Kokkos::View<double**> terms;
  bool is_reversed;
  /// The number that also gets `error`.
  int spoilt = -1;
  double error = 0;
  double* outside = nullptr;

  KOKKOS_FUNCTION void operator()(int i) const {
    const int count = terms.extent_int(1);
    Number sum = 0;
    for (int j = 0; j < count; ++j) sum += terms(i, is_reversed ? count - 1 - j : j);
    x(i) += sum + (i == spoilt ? error : 0);
    if (i == 0 && outside != nullptr) *outside += 1;
  }
};

namespace {

template <class Term>
Kokkos::View<double**> terms_of(int rows, int count, const Term& term) {
  const Kokkos::View<double**> terms("terms", rows, count);
  const auto host = Kokkos::create_mirror_view(terms);
  for (int i = 0; i < rows * count; ++i) host(i / count, i % count) = term(i / count, i % count);
  Kokkos::deep_copy(terms, host);
  return terms;
}

// Returns the form that the launch had. `kernel_for` gets the form, of which the first is the default.
template <class KernelFor>
int launch(const std::string& label, const KernelFor& kernel_for, int fastest = 1) {
  int form = 0;
  const auto make = [&](const teamtune::SiteConfig& config) {
    form = static_cast<int>(config.size("form"));
    spend(form == 0 ? 4e-3 : (form < fastest ? 2e-3 : 1e-3));
    return kernel_for(form);
  };
  const auto x = kernel_for(0).x;
  teamtune::parallel_for(label, x.size(), teamtune::configured(make), teamtune::writes(x),
                         teamtune::option("form", 0, 1, fastest));
  return form;
}

}  // namespace

// planted FAULT LAUNCH LAUNCHES: form 1 is sound, and form 2 has the fault on that launch. With QUIET set, it prints
// nothing.
void planted(const Arguments& arguments) {
  const std::string& fault = arguments.at(0);
  constexpr int size = 20;
  const Numbers x("x", size);
  const Numbers other("other", 1);
  for (int step = 1; step <= std::stoi(arguments.at(2)); ++step) {
    // The third number is a small seed that then grows.
    const std::array<double, 4> sizes{0x1p-30, 4.7, step == 1 ? 1e-9 : 1e4, 1e20};
    const auto terms = terms_of(size, 1, [&](int i, int /*j*/) { return sizes.at(std::min(i, 3)); });
    const auto kernel_for = [&](int form) {
      AddTerms<double> kernel{x, terms, false};
      if (form != 2 || step != std::stoi(arguments[1])) return kernel;
      if (fault == "abort") std::abort();
      if (fault == "scribble") kernel.outside = other.data();
      if (fault == "tiny") std::tie(kernel.spoilt, kernel.error) = std::pair(0, 0x1p-30);
      if (fault == "small") std::tie(kernel.spoilt, kernel.error) = std::pair(1, 4.7);
      if (fault == "missing") std::tie(kernel.spoilt, kernel.error) = std::pair(7, -1e20);
      if (fault == "seed") std::tie(kernel.spoilt, kernel.error) = std::pair(2, 1e-9);
      if (fault == "nan") std::tie(kernel.spoilt, kernel.error) = std::pair(3, NAN);
      return kernel;
    };
    launch("planted", kernel_for, 2);
  }
  const auto host = teamtune::on_host(x);
  if (std::getenv("QUIET") != nullptr) return;
  for (int i = 0; i < size; ++i) std::printf("%.17g\n", host(i));
  print_sum(other);
}

// lattice LAUNCHES [long]: forces that cancel on the first launch and on no other, and that form 1 adds in reverse.
void lattice(const Arguments& arguments) {
  const auto run = [&](const auto& force) {
    for (int step = 0; step < std::stoi(arguments.at(0)); ++step) {
      const auto terms = terms_of(50, 14, [&](int i, int j) {
        return ((j < 7 ? 1.0 : -1.0) / (3 + i + (j % 7))) + (0.01 * (i == 0 ? 1 : step));
      });
      Kokkos::deep_copy(force, 0);
      using Number = typename std::decay_t<decltype(force)>::value_type;
      launch("lattice", [&](int form) { return AddTerms<Number>{force, terms, form > 0}; });
    }
    std::printf("force %.9f\n", std::abs(static_cast<double>(teamtune::on_host(force)(7))));
  };
  if (arguments.size() == 1) return run(Numbers("force", 50));
#if !defined(KOKKOS_ENABLE_CUDA) && !defined(KOKKOS_ENABLE_HIP) && !defined(KOKKOS_ENABLE_SYCL)
  run(Kokkos::View<long double*>("force", 50));
#endif
}

// Conjugate gradients on a diagonal matrix. Form 1 adds the terms of one dot product in reverse.
void solver(const Arguments& /*arguments*/) {
  constexpr int size = 20;
  std::vector<double> x(size);
  std::vector<double> residual(size, 1);
  std::vector<double> direction = residual;
  const auto diagonal = [](int i) { return std::pow(1.3, i); };
  const Numbers product("product", 1);
  double square = size;
  int iterations = 0;
  for (; square > 1e-22; ++iterations) {
    const auto terms = terms_of(1, size, [&](int /*row*/, int i) { return direction[i] * diagonal(i) * direction[i]; });
    Kokkos::deep_copy(product, 0);
    launch("dot", [&](int form) { return AddTerms<double>{product, terms, form > 0}; });
    const double step = square / teamtune::on_host(product)(0);
    const double earlier = std::exchange(square, 0);
    for (int i = 0; i < size; ++i) {
      x[i] += step * direction[i];
      residual[i] -= step * diagonal(i) * direction[i];
      square += residual[i] * residual[i];
    }
    for (int i = 0; i < size; ++i) direction[i] = residual[i] + (square / earlier * direction[i]);
    std::printf("iteration %d residual %.6e\n", iterations, std::sqrt(square));
  }
  std::printf("converged in %d iterations, x %.17g\n", iterations, x[3]);
}

// grid: 40 equal sums that are large on the first launch, and then cancel to the same remainder for good.
void grid(const Arguments& /*arguments*/) {
  const Numbers x("x", 50);
  for (int step = 0; step < 3; ++step) {
    const auto terms = terms_of(50, 14, [&](int i, int j) {
      return i >= 10 && step > 0 ? (j < 7 ? 1.0 : -1.0) / (4 + (j % 7)) : 1.0 / (3 + i + j);
    });
    Kokkos::deep_copy(x, 0);
    launch("grid", [&](int form) { return AddTerms<double>{x, terms, form > 0}; });
  }
  std::printf("x %.9f\n", teamtune::on_host(x)(7));
}

// beside WHAT [FILE]: two sound sites, and between them one whose form shows outside its kernel.
void beside(const Arguments& arguments) {
  const std::string& what = arguments.at(0);
  const Numbers x("x", 10);
  const auto terms = terms_of(10, 1, [](int i, int /*j*/) { return i; });
  double count = 0;
  int form = 0;
  const auto sound = [&](int /*form*/) { return AddTerms<double>{x, terms, false}; };
  const Kokkos::Timer timer;
  for (int step = 0; step < 3; ++step) {
    launch("before", sound);
    form = launch(what == "label" ? "d\xe9p\xf4t" : "middle", [&](int /*form*/) {
      return AddTerms<double>{x, terms, false, -1, 0, what == "outside" ? &count : nullptr};
    });
    launch("after", sound);
  }
  // The runs that tune leave another form in it than their launch had.
  if (std::getenv("TEAMTUNE_SITES") != nullptr) form = 0;
  if (what == "slower") spend(0.15 * form);
  if (what == "status") std::exit(form);
  if (what == "file" || what == "both") std::ofstream(arguments.at(1)) << "cells " << 10 + form << '\n';
  if (what == "file" || what == "silent") return;
  std::printf("count %g\n", count + (what == "prints" ? form : 0));
  if (what == "clock")
    std::printf("%d\n", static_cast<int>(timer.seconds() < 1 && form == 0 ? 0 : 1 + timer.seconds()));
  print_sum(x);
}

// crowd: one site with half of the kernels' time, and 64 small ones, of which one's form slows the program.
void crowd(const Arguments& /*arguments*/) {
  const Numbers x("x", 10);
  const auto terms = terms_of(10, 1, [](int i, int /*j*/) { return i; });
  const auto sound = [&](int /*form*/) { return AddTerms<double>{x, terms, false}; };
  for (int site = 0; site < 64; ++site) {
    launch("large", sound);
    const int form = launch("small " + std::to_string(site), sound);
    if (site == 20 && std::getenv("TEAMTUNE_SITES") == nullptr) spend(3.0 * form);
  }
  print_sum(x);
}

}  // namespace sites
