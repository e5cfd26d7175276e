#pragma once

// The linear system for cg.cpp, a cube of points cut into slabs along z, and its solver. Nothing here knows of tuning.

#include <mpi.h>

#include <Kokkos_Core.hpp>
#include <cmath>
#include <utility>
#include <vector>

using Vector = Kokkos::View<double*>;

inline double dot(const Vector& a, const Vector& b) {
  double result = 0;
  Kokkos::parallel_reduce("cg::dot", a.size(), KOKKOS_LAMBDA(int i, double& sum) { sum += a(i) * b(i); }, result);
  return result;
}

/// y = s y + t x
inline void combine(double s, const Vector& y, double t, const Vector& x) {
  Kokkos::parallel_for("cg::combine", y.size(), KOKKOS_LAMBDA(int i) { y(i) = (s * y(i)) + (t * x(i)); });
}

/// q = A p, with a thread to a row and its vector lanes along the row.
struct Product {
  Kokkos::View<int*> offsets, columns;
  Vector values, p, q;

  KOKKOS_FUNCTION void operator()(const Kokkos::TeamPolicy<>::member_type& team) const {
    const int row = (team.league_rank() * team.team_size()) + team.team_rank();
    if (row >= q.extent_int(0)) return;
    double result = 0;
    Kokkos::parallel_reduce(
        Kokkos::ThreadVectorRange(team, offsets(row), offsets(row + 1)),
        [&](int k, double& sum) { sum += values(k) * p(columns(k)); }, result);
    Kokkos::single(Kokkos::PerThread(team), [&] { q(row) = result; });
  }
};

class System {
 public:
  explicit System(int side) : side_(side), plane_(side * side) {
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    MPI_Comm_size(MPI_COMM_WORLD, &ranks);
    first_z_ = side * rank / ranks;
    rows = ((side * (rank + 1) / ranks) - first_z_) * plane_;
    q = Vector("q", rows);
    p_ = Vector("p", rows + (2 * plane_));
  }

  Product product() const {
    std::vector<int> offsets{0};
    std::vector<int> columns;
    std::vector<double> values;
    const auto inside = [&](int i) { return i >= 0 && i < side_; };
    for (int row = 0; row < rows; ++row) {
      for (int k = 0; k < 27; ++k) {
        const int x = (row % side_) + (k % 3) - 1;
        const int y = (row / side_ % side_) + (k / 3 % 3) - 1;
        const int z = (row / plane_) + (k / 9) - 1;
        if (!inside(x) || !inside(y) || !inside(first_z_ + z)) continue;
        columns.push_back(((z + 1) * plane_) + (y * side_) + x);
        values.push_back(k == 13 ? 26 : -1);
      }
      offsets.push_back(static_cast<int>(columns.size()));
    }
    return {to_device(offsets), to_device(columns), to_device(values), p_, q};
  }

  Vector right_hand_side(int n) const {
    Vector b("b", rows);
    const double first = (static_cast<double>(first_z_) * plane_) + n;
    Kokkos::parallel_for("cg::b", rows, KOKKOS_LAMBDA(int i) { b(i) = 1 + sin(first + i); });
    return b;
  }

  Vector own_part_of_p() const { return Kokkos::subview(p_, std::make_pair(plane_, plane_ + rows)); }

  void exchange_ghosts() const {
    if (ranks == 1) return;
    const int below = rank > 0 ? rank - 1 : MPI_PROC_NULL;
    const int above = rank + 1 < ranks ? rank + 1 : MPI_PROC_NULL;
    shift(plane_, below, plane_ + rows, above);
    shift(rows, above, 0, below);
  }

  int rank = 0;
  int ranks = 1;
  int rows = 0;
  Vector q;

 private:
  template <class Item>
  static Kokkos::View<Item*> to_device(const std::vector<Item>& items) {
    Kokkos::View<Item*> view("cg::matrix", items.size());
    Kokkos::deep_copy(view, Kokkos::View<const Item*, Kokkos::HostSpace>(items.data(), items.size()));
    return view;
  }

  // Through the host, which suits any MPI library.
  void shift(int out_start, int to, int in_start, int from) const {
    const auto plane = [&](int start) { return Kokkos::subview(p_, std::make_pair(start, start + plane_)); };
    const auto out = Kokkos::create_mirror_view_and_copy(Kokkos::HostSpace(), plane(out_start));
    const auto in = Kokkos::create_mirror_view(plane(in_start));
    MPI_Sendrecv(out.data(), plane_, MPI_DOUBLE, to, 0, in.data(), plane_, MPI_DOUBLE, from, 0, MPI_COMM_WORLD,
                 MPI_STATUS_IGNORE);
    if (from != MPI_PROC_NULL) Kokkos::deep_copy(plane(in_start), in);
  }

  int side_;
  int plane_;
  int first_z_ = 0;
  /// With a plane of ghosts at each end.
  Vector p_;
};

/// Solves A x = b from x = 0, and returns the iterations. `multiply` sets q = A p, and `sum` adds over the ranks.
template <class Multiply, class Sum>
int solve(const System& system, const Vector& x, const Vector& b, const Multiply& multiply, Sum& sum) {
  const Vector r("r", system.rows);
  const Vector p = system.own_part_of_p();
  Kokkos::deep_copy(x, 0);
  Kokkos::deep_copy(r, b);
  Kokkos::deep_copy(p, b);
  double rr = sum(dot(r, r));
  int iterations = 0;
  for (const double enough = 1e-24 * rr; rr > enough; ++iterations) {
    system.exchange_ghosts();
    multiply();
    const double alpha = rr / sum(dot(p, system.q));
    combine(1, x, alpha, p);
    combine(1, r, -alpha, system.q);
    const double earlier = std::exchange(rr, sum(dot(r, r)));
    combine(rr / earlier, p, 1, r);
  }
  return iterations;
}
