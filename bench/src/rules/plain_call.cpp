#include "rules/plain_call.hpp"

#include <algorithm>
#include <cstring>
#include <span>

#include "kinds/exchange/variant.hpp"
#include "platform/raw_memory.hpp"
#include "platform/world.hpp"
#include "rules/rule.hpp"

namespace teamtune {
namespace {

using Word = std::uint64_t;

Word word_of(int rank, std::int64_t index) {
  const Word bits = (static_cast<Word>(index) + (static_cast<Word>(rank + 1) << 40U)) * 0x9e3779b97f4a7c15U;
  return bits ^ (bits >> 29U);
}

unsigned char byte_of(int rank, std::int64_t offset) {
  return static_cast<unsigned char>(word_of(rank, offset / 8) >> static_cast<unsigned>(8 * (offset % 8)));
}

// A word is the map x -> a x + b, with an odd a in its high half. Composing maps associates, and does not commute.
Word compose(Word first, Word second) {
  const auto slope = [](Word map) { return static_cast<std::uint32_t>(map >> 32U) | 1U; };
  const std::uint32_t offset = (slope(second) * static_cast<std::uint32_t>(first)) + static_cast<std::uint32_t>(second);
  return (static_cast<Word>(slope(first) * slope(second)) << 32U) | offset;
}

// NOLINTNEXTLINE(readability-non-const-parameter): MPI gives the signature
void compose_all(void* earlier, void* later, int* count, MPI_Datatype* type) {
  int bytes = 0;
  MPI_Type_size(*type, &bytes);
  const std::span results(static_cast<Word*>(later), std::int64_t{*count} * bytes / sizeof(Word));
  for (const Word* first = static_cast<const Word*>(earlier); Word & second : results)
    second = compose(*first++, second);
}

// A datatype of so many bytes, and the operation that does not commute.
class Handles {
 public:
  explicit Handles(int bytes) {
    check_mpi(MPI_Type_contiguous(bytes, MPI_BYTE, &large));
    check_mpi(MPI_Type_commit(&large));
    check_mpi(MPI_Op_create(compose_all, 0, &composition));
  }
  Handles(const Handles&) = delete;
  Handles& operator=(const Handles&) = delete;
  ~Handles() {
    MPI_Type_free(&large);
    MPI_Op_free(&composition);
  }

  MPI_Datatype large = MPI_DATATYPE_NULL;
  MPI_Op composition = MPI_OP_NULL;
};

}  // namespace

PlainCall::PlainCall(std::string collective, std::int64_t bytes)
    : collective_(std::move(collective)),
      bytes_(bytes),
      count_(static_cast<int>(bytes / element_bytes(collective_))),
      is_reduction_(element_bytes(collective_) > 1) {
  const bool sends_to_each = collective_ == "alltoall" || collective_ == "reduce_scatter_block";
  // In place, the input of any call is in the buffer for its output. A pointer must not be null, even to no bytes.
  out_.resize(1 + (bytes * (sends_to_each ? world().size() : 1)));
  in_.resize(1 + (bytes * (sends_to_each || collective_ == "allgather" ? world().size() : 1)));
}

int PlainCall::root_of(const Form& form) { return form.has_last_root ? world().size() - 1 : 0; }

int PlainCall::call(MPI_Comm comm, const Form& form, int count, MPI_Datatype type, MPI_Op op) {
  const int root = root_of(form);
  const bool is_in_place = form.is_in_place && (collective_ != "reduce" || world().rank() == root);
  const void* out = is_in_place ? MPI_IN_PLACE : out_.data();
  void* in = in_.data();
  if (collective_ == "allreduce") return MPI_Allreduce(out, in, count, type, op, comm);
  if (collective_ == "bcast") return MPI_Bcast(world().rank() == root ? out_.data() : in, count, type, root, comm);
  if (collective_ == "allgather") return MPI_Allgather(out, count, type, in, count, type, comm);
  if (collective_ == "alltoall") return MPI_Alltoall(out, count, type, in, count, type, comm);
  if (collective_ == "reduce") return MPI_Reduce(out, in, count, type, op, root, comm);
  if (collective_ == "barrier") return MPI_Barrier(comm);
  return MPI_Reduce_scatter_block(out, in, count, type, op, comm);
}

int PlainCall::run(MPI_Comm comm) { return call(comm, {}, count_, is_reduction_ ? MPI_DOUBLE : MPI_BYTE, MPI_SUM); }

void PlainCall::rewrite() {
  if (static_cast<double>(bytes_) >= rewrite_from_bytes) rewrite_lines({.data = out_.data(), .bytes = out_.size()});
}

void PlainCall::fill(const Form& form) {
  const int rank = world().rank();
  for (std::int64_t at = 0; unsigned char& byte : out_) byte = byte_of(rank, at++);
  std::ranges::fill(in_, 0xa5);
  if (form.is_in_place)
    std::copy(out_.begin(), out_.end() - 1, in_.begin() + (collective_ == "allgather" ? rank * bytes_ : 0));
}

bool PlainCall::has_expected(const Form& form) const {
  const int rank = world().rank();
  const bool is_root = rank == root_of(form);
  if (collective_ == (is_root ? "bcast" : "reduce")) return true;
  const std::int64_t first = collective_ == "alltoall" || collective_ == "reduce_scatter_block" ? rank * bytes_ : 0;
  if (!is_reduction_) {
    const bool is_from_root = collective_ == "bcast";
    for (std::int64_t at = 0; at + 1 < std::ssize(in_); ++at) {
      const int sender = is_from_root ? root_of(form) : static_cast<int>(at / bytes_);
      if (in_[at] != byte_of(sender, first + (at % bytes_))) return false;
    }
    return true;
  }
  for (std::int64_t at = 0; at < bytes_; at += sizeof(Word)) {
    const std::int64_t index = (first + at) / 8;
    Word expected = word_of(0, index);
    for (int other = 1; other < world().size(); ++other)
      expected = form.commutes ? expected + word_of(other, index) : compose(expected, word_of(other, index));
    if (std::memcmp(&in_[at], &expected, sizeof expected) != 0) return false;
  }
  return true;
}

bool PlainCall::is_right(MPI_Comm comm, const Form& form) {
  const Handles handles(static_cast<int>(bytes_));
  const bool is_large = form.has_large_type && (is_reduction_ || world().rank() % 2 == 1);
  MPI_Datatype element = is_reduction_ ? MPI_UINT64_T : MPI_BYTE;
  fill(form);
  check_mpi(call(comm, form, is_large ? 1 : count_, is_large ? handles.large : element,
                 form.commutes ? MPI_SUM : handles.composition));
  return !world().largest(!has_expected(form));
}

std::string PlainCall::check(MPI_Comm comm) {
  std::vector<Form> forms{{.name = "the plain call"}};
  if (bytes_ > 0) forms.push_back({.name = "a derived datatype", .has_large_type = true, .commutes = false});
  if (collective_ != "bcast") forms.push_back({.name = "MPI_IN_PLACE", .is_in_place = true});
  if (collective_ == "bcast" || collective_ == "reduce")
    forms.push_back({.name = "another root", .has_last_root = true});
  if (is_reduction_) forms.push_back({.name = "an operation that does not commute", .commutes = false});
  const auto wrong = std::ranges::find_if(forms, [&](const Form& form) { return !is_right(comm, form); });
  return wrong == forms.end() ? "" : wrong->name;
}

}  // namespace teamtune
