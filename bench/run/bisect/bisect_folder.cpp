#include "run/bisect/bisect_folder.hpp"

#include <fmt/format.h>

#include "output/folder.hpp"
#include "platform/node/private_folder.hpp"
#include "support/files.hpp"

namespace teamtune {
namespace {

constexpr const char* bisect_state = "bisect.json";
constexpr const char* bisect_lock = "bisect.lock";

void remove_all_but_lock(const std::filesystem::path& folder) {
  for (const auto& entry : entries_in(folder)) {
    if (entry.filename() != bisect_lock) remove_by_force(entry);
  }
}

}  // namespace

BisectFolder::BisectFolder(const std::filesystem::path& parent, Json request)
    : path_(std::filesystem::absolute(parent).lexically_normal() / "teamtune-bisect"),
      state_{{"request", std::move(request)}, {"gates", Json::object()}} {
  if (!entries_in(path_).empty() && !std::filesystem::exists(path_ / bisect_lock))
    throw InputError(path_.string() + " is not from teamtune bisect; move it, or choose another --work");
  create_writable_folder(path_);
  lock_ = ProcessLock::on_file(path_ / bisect_lock);
  if (!lock_->try_lock())
    throw InputError(fmt::format("another bisect is using {}; choose another --work", path_.string()));
  if (const auto file = path_ / bisect_state; std::filesystem::exists(file)) {
    Json earlier = in_file(file.string(), [&] { return parse_json(read_file(file)); });
    is_resumed_ = dump(earlier["request"]) == dump(state_["request"]);
    if (is_resumed_) state_ = std::move(earlier);
    if (!is_resumed_) fmt::print(stderr, "note: a bisect with other commits or options was stopped, and is dropped\n");
  }
  if (is_resumed_) return;
  remove_all_but_lock(path_);
  save();
}

void BisectFolder::save() const {
  replace_file(path_ / bisect_state, [&](std::ostream& out) { out << dump(state_); });
}

Comparison BisectFolder::answer(const GateQuestion& question, const Criteria& criteria,
                                const std::function<Comparison()>& gate) {
  const std::string key = dump(Json::array({question.commits, question.threshold, question.rows}));
  if (!state_["gates"].contains(key)) {
    Json result = parse_json(format_comparison(gate(), ComparisonFormat::json));
    state_["gates"][key] = std::move(result);
    save();
  }
  return decode_comparison(state_["gates"][key], criteria);
}

void BisectFolder::remove() const {
  // First, so that a removal that is cut short is not resumed without its worktrees.
  std::filesystem::remove(path_ / bisect_state);
  remove_all_but_lock(path_);
  remove_by_force(path_);
}

}  // namespace teamtune
