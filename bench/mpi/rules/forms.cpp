#include "mpi/rules/forms.hpp"

#include <algorithm>
#include <array>
#include <set>

#include "mpi/rules/collective_call.hpp"
#include "mpi/rules/rule.hpp"
#include "mpi/world.hpp"

namespace teamtune {
namespace {

using InPlace = CallForm::InPlace;

constexpr const char* plain_data = "plain data";

constexpr auto moving_forms = std::to_array<CallForm>({
    {plain_data, Operand::bytes},
    {"unlike send and receive types", Operand::bytes, Layout::whole, Layout::plain, InPlace::no, true},
    {"a datatype with gaps", Operand::bytes, Layout::gaps},
    {"a resized receive type", Operand::words, Layout::plain, Layout::column},
    {"a resized send type", Operand::words, Layout::column, Layout::plain},
    {"a lower bound above 0", Operand::words, Layout::raised},
    {"a lower bound below 0", Operand::words, Layout::lowered},
    {"absolute addresses", Operand::words, Layout::distant},
    {"MPI_DOUBLE_INT", Operand::double_ints},
    {"MPI_IN_PLACE with no send type", Operand::bytes, Layout::plain, Layout::plain, InPlace::without_send_type},
    {"MPI_IN_PLACE with a resized type", Operand::words, Layout::column, Layout::column, InPlace::with_send_type},
});

constexpr auto reducing_forms = std::to_array<CallForm>({
    {plain_data, Operand::words},
    {"MPI_IN_PLACE", Operand::words, Layout::plain, Layout::plain, InPlace::with_send_type},
    {"elements of one byte", Operand::bytes},
    {"MPI_DOUBLE_INT", Operand::double_ints},
    {"MPI_SHORT_INT in place", Operand::short_ints, Layout::plain, Layout::plain, InPlace::with_send_type},
    // MPI requires every rank to get the same bits, or their tests of convergence may disagree.
    {"a sum of reals", Operand::reals},
    {"an operation that does not commute", Operand::own_composition},
    {"one large element", Operand::own_sum, Layout::whole},
    {"a datatype with gaps, in place", Operand::own_composition, Layout::gaps, Layout::gaps, InPlace::with_send_type},
    {"a lower bound above 0", Operand::own_sum, Layout::raised},
    {"a lower bound below 0", Operand::own_sum, Layout::lowered},
    {"absolute addresses", Operand::own_sum, Layout::distant},
});

bool has_root(const std::string& collective) { return collective == "bcast" || collective == "reduce"; }

// This rank's side of one call.
class CheckedCall {
 public:
  CheckedCall(const CallForm& form, const std::string& collective, int elements, int root, int rank, int ranks)
      : form_(form),
        collective_(collective),
        operands_(form.operand, elements),
        root_(root),
        rank_(rank),
        ranks_(ranks),
        is_in_place_(form.in_place != InPlace::no && (collective != "reduce" || rank == root)),
        sent_parts_(sends_to_each(collective) ? ranks : 1),
        out_(is_swapped() ? form.received : form.sent, element_of(form.operand), elements,
             is_in_place_ ? 1 : sent_parts_, poison(0)),
        in_(is_swapped() ? form.sent : form.received, element_of(form.operand), elements,
            std::max(received_parts(), is_in_place_ ? sent_parts_ : 1), poison(1)) {
    const int first = is_in_place_ && collective == "allgather" ? rank : 0;
    for (int part = 0; part < sent_parts_; ++part)
      (is_in_place_ ? in_ : out_).put(first + part, operands_.of(rank, part));
  }

  /// Collective, unless it is a call on one rank.
  bool is_right() {
    check_mpi(call(ranks_ == 1 ? MPI_COMM_SELF : MPI_COMM_WORLD));
    double rounding = 0;
    bool holds = true;
    if (form_.operand == Operand::reals) {
      const Packed& sum = in_.get(0);
      rounding = static_cast<double>(std::hash<std::string>()({sum.begin(), sum.end()}));
    } else if (receives()) {
      for (int part = 0; part < received_parts(); ++part) holds = holds && in_.get(part) == expected(part);
    }
    for (int part = 0; part < sent_parts_ && !is_in_place_; ++part)
      holds = holds && out_.get(part) == operands_.of(rank_, part);
    holds = holds && in_.is_intact() && out_.is_intact();
    if (ranks_ == 1) return holds;
    // The world's own calls are nonblocking, so no rule governs them.
    std::array<double, 3> largest{holds ? 0.0 : 1.0, rounding, -rounding};
    world().maximum(largest.data(), largest.size());
    const auto [is_wrong, most, minus_least] = largest;
    return is_wrong == 0 && most == -minus_least;
  }

 private:
  bool is_swapped() const { return form_.alternates && rank_ % 2 == 1; }
  int received_parts() const { return receives_from_each(collective_) ? ranks_ : 1; }
  bool receives() const { return collective_ != (rank_ == root_ ? "bcast" : "reduce"); }
  // It differs between buffers and between neighbours, so that a copied gap shows.
  unsigned char poison(int buffer) const { return static_cast<unsigned char>(0x41 + buffer + (2 * (rank_ % 61))); }

  const Packed& expected(int part) {
    const int ours = sends_to_each(collective_) ? rank_ : 0;
    if (is_reduction(collective_)) return operands_.reduced(ranks_, ours);
    return operands_.of(collective_ == "bcast" ? root_ : part, ours);
  }

  int call(MPI_Comm comm) {
    CallBuffer out{is_in_place_ ? MPI_IN_PLACE : out_.data(), out_.count(), out_.type()};
    if (form_.in_place == InPlace::without_send_type) out = {MPI_IN_PLACE, 0, MPI_DATATYPE_NULL};
    const CallBuffer in{receives() ? in_.data() : nullptr, in_.count(), in_.type()};
    return call_collective(collective_, out, in, operation_of(form_.operand), root_, comm);
  }

  const CallForm& form_;
  const std::string& collective_;
  Operands operands_;
  int root_;
  int rank_;
  int ranks_;
  bool is_in_place_;
  int sent_parts_;
  LaidOutBuffer out_;
  LaidOutBuffer in_;
};

}  // namespace

std::vector<CallForm> forms_of(const std::string& collective) {
  std::vector<CallForm> forms;
  if (is_reduction(collective)) {
    forms.assign(reducing_forms.begin(), reducing_forms.end());
  } else {
    forms.assign(moving_forms.begin(), collective == "barrier" ? moving_forms.begin() + 1 : moving_forms.end());
  }
  std::erase_if(forms, [&](const CallForm& form) {
    return (collective == "bcast" && form.in_place != InPlace::no) ||
           (collective != "allreduce" && form.operand == Operand::reals);
  });
  return forms;
}

std::vector<int> counts_to_check(std::int64_t from, std::int64_t to, int element_bytes) {
  const std::int64_t least = (from + element_bytes - 1) / element_bytes;
  const std::int64_t most = to / element_bytes;
  std::set<std::int64_t> counts{least, most};
  for (std::int64_t bytes = 1; bytes < to; bytes *= 2) {
    counts.insert(bytes / element_bytes);
    // A multiple of three, so that it can be cut into blocks.
    counts.insert(3 * (((bytes / element_bytes / 3) + 1) | 1));
  }
  std::erase_if(counts, [&](std::int64_t count) { return count < least || count > most; });
  return {counts.begin(), counts.end()};
}

bool is_right_in(const CallForm& form, const std::string& collective, std::int64_t from, std::int64_t to,
                 const std::function<void()>& before_call) {
  const int rank = world().rank();
  const int ranks = world().size();
  const int element_bytes = packed_bytes(form.operand);
  std::vector<int> counts = counts_to_check(from, to, element_bytes);
  // Large parts take most of the time, and are past every change of protocol. The ends stand for those between them.
  constexpr int large_bytes = 256 << 10;
  if (counts.size() > 2 && std::string_view(form.name) != plain_data) {
    const auto is_large = [&](int count) { return count > large_bytes / element_bytes; };
    counts.erase(std::find_if(counts.begin() + 1, counts.end() - 1, is_large), counts.end() - 1);
  }
  // The least size is tried with every root, and each of the others with the next root.
  const int first_calls = has_root(collective) && !counts.empty() ? ranks : 1;
  for (int turn = 0; turn < first_calls + std::ssize(counts) - 1; ++turn) {
    before_call();
    const int count = counts.at(std::max(0, turn + 1 - first_calls));
    if (CheckedCall(form, collective, count, (turn + 1) % ranks, rank, ranks).is_right()) continue;
    // What goes wrong on one rank too, where there is no rule, is a fault in how the library copies a datatype.
    if (world().any(CheckedCall(form, collective, count, 0, 0, 1).is_right())) return false;
  }
  return true;
}

}  // namespace teamtune
