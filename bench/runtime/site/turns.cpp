#include "runtime/site/turns.hpp"

#include <fmt/format.h>

#include <cstdlib>
#include <mutex>
#include <teamtune/errors.hpp>

#include "platform/runtime.hpp"
#include "runtime/measure/folder_files.hpp"
#include "support/launched.hpp"

namespace teamtune {
namespace {

std::filesystem::path new_side(const std::filesystem::path& folder) {
  std::string name = (folder / side_prefix).string() + "XXXXXX";
  if (::mkdtemp(name.data()) == nullptr)
    throw RunError(fmt::format("cannot write in {}: {}", folder.string(), system_error_text()));
  return name;
}

}  // namespace

Turns::Turns(const std::filesystem::path& folder, JournalWriter& journal, bool is_one_at_a_time)
    : folder_(folder),
      journal_(journal),
      is_side_by_side_(!is_one_at_a_time && launched_as().value_or(LaunchedAs()).may_have_others()),
      folder_lock_(ProcessLock::on_file(lock_file(folder))) {}

// A node's CPUs are one device, as they share its memory. An exchange may come before Kokkos has found its GPU.
const ProcessLock& Turns::device_lock() {
  if (!device_lock_ || device_ != backend().gpu_id) {
    device_ = backend().gpu_id;
    device_lock_ = ProcessLock::on_node(folder_.string() + '\n' + device_);
  }
  return *device_lock_;
}

void Turns::lock_journal() {
  folder_lock_.lock();
  has_folder_ = true;
  journal_.acquire();
}

void Turns::unlock_journal() {
  journal_.release();
  has_folder_ = false;
  folder_lock_.unlock();
}

void Turns::take(const std::function<void()>& work) {
  auto device = is_side_by_side_ ? std::unique_lock(device_lock()) : std::unique_lock<const ProcessLock>();
  try {
    lock_journal();
    work();
  } catch (...) {
    unlock_journal();
    throw;
  }
  unlock_journal();
}

void Turns::beside_others(const std::function<void(const std::filesystem::path&)>& measure) {
  if (side_.empty()) side_ = new_side(folder_);
  journal_.set_aside(journal_file(side_));
  unlock_journal();
  const auto come_back = [&] {
    if (journal_.state().in_flight()) journal_.interrupted();
    lock_journal();
    // Another process has died on a config. What it left must stay the last line, for the supervisor to see.
    if (!journal_.state().in_flight()) journal_.take_back();
  };
  try {
    measure(side_);
  } catch (...) {
    come_back();
    throw;
  }
  come_back();
}

void Turns::with_folder(const std::function<void()>& write) {
  auto lock = has_folder_ ? std::unique_lock<const ProcessLock>() : std::unique_lock<const ProcessLock>(folder_lock_);
  write();
}

void Turns::wait_for_device() { (is_side_by_side_ ? device_lock() : folder_lock_).wait_until_free(); }

}  // namespace teamtune
