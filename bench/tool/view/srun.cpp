#include <alloca.h>
#include <strings.h>

#include <utility>

#include "agent_words.hpp"
#include "changes.hpp"
#include "launchers.hpp"
#include "platform/process/preloadable.hpp"
#include "platform/process/view_layout.hpp"
#include "rules.hpp"

namespace teamtune::view {
namespace {

// Where in srun's arguments its tasks' program is, from `first` on; zero when there is none that can be wrapped.
std::size_t find_task(Words arguments, std::size_t first) {
  constexpr std::string_view letters_with_value = "AbBcCdDeGiJLmMnNopqrStTwx";
  // Those whose value may well be the name of a program, and those that have none as a word of its own.
  constexpr std::string_view with_value =
      "--job-name --account --comment --partition --qos --constraint --input --output --error --prolog --epilog "
      "--task-prolog --task-epilog --reservation --nodelist --exclude --wckey ";
  constexpr std::string_view without_value =
      "--compress --contiguous --disable-status --exact --exclusive --hold --immediate --kill-on-bad-exit --label "
      "--nice "
      "--no-allocate --no-kill --overcommit --overlap --oversubscribe --preserve-env --propagate --pty --quiet "
      "--quit-on-interrupt --reboot --resv-ports --spread-job --unbuffered --use-min-nodes --verbose --whole --x11 -- ";
  bool may_be_value = false;
  for (std::size_t i = first; arguments[i] != nullptr; ++i) {
    const std::string_view word = arguments[i];
    // With these, srun reads the file itself.
    if (word == "--multi-prog" || word.starts_with("--bcast")) return 0;
    Path path({word, " "});
    if (!word.starts_with('-')) {
      if (!std::exchange(may_be_value, false) || find_on_path(AT_FDCWD, arguments[i], path) == 0) return i;
      continue;
    }
    const bool is_long = word.starts_with("--");
    const bool is_bare = without_value.find(path.view()) != std::string_view::npos;
    const bool takes_value = is_long ? with_value.find(path.view()) != std::string_view::npos
                                     : word.find_first_of(letters_with_value) == word.size() - 1;
    may_be_value = is_long && !is_bare && !takes_value && word.find('=') == std::string_view::npos;
    if (takes_value && arguments[i + 1] != nullptr) ++i;
  }
  return 0;
}

// The daemon also opens the files of --output, --error and --input. False unless this word of srun's names one.
bool divert_stream(Words arguments, std::size_t index, Path& result) {
  struct Option {
    std::string_view brief;
    std::string_view whole;
  };
  const std::string_view word = arguments[index];
  const std::string_view previous = arguments[index - 1];
  for (const auto& [brief, whole] : {Option{"-o", "--output"}, {"-e", "--error"}, {"-i", "--input"}}) {
    std::size_t start = 0;
    if (word.starts_with(brief)) start = brief.size();
    if (word.starts_with(whole) && word.find('=') == whole.size()) start = whole.size() + 1;
    if (start == 0 && previous != brief && previous != whole) continue;
    const std::string_view name = arguments[index] + start;
    if (name == "all" || name == "none" || name.find_first_not_of("0123456789") == std::string_view::npos) return false;
    const int kept = has_word_with(arguments, "append") ? 0 : O_TRUNC;
    const PlaceToOpen place(AT_FDCWD, arguments[index] + start, brief == "-i" ? O_RDONLY : O_WRONLY | O_CREAT | kept);
    if (place.error != 0 || place.layer == Layer::shared) return false;
    result.assign({{arguments[index], start}, place.real.view()});
    return true;
  }
  return false;
}

const char* copy_into(void* memory, const Path& path) {
  return static_cast<const char*>(std::memcpy(memory, path.c_str(), path.size() + 1));
}

// Outside a job, srun makes one of its own, which ends with it.
void note_slurm_job(const char* srun, Words environment) {
  const char* job = find_variable(environment, "SLURM_JOB_ID");
  const char* nodes = find_variable(environment, "SLURM_JOB_NUM_NODES");
  const bool is_on_node = find_variable(environment, "SLURMD_NODENAME") != nullptr;
  if (job == nullptr || nodes == nullptr || (is_on_node && std::string_view(nodes) == "1")) return;
  note_way(srun, std::array{"--jobid", job, "--nodes", nodes, "--ntasks", nodes, "--ntasks-per-node=1",
                            "--cpus-per-task=1", "--overlap", "--mpi=none"});
}

// Without a view, a task that gets srun's environment has all it needs, and may be in a container that lacks the agent.
bool needs_agent(Words arguments, Words environment) {
  const char* exported = find_variable(environment, "SLURM_EXPORT_ENV");
  for (Words word = arguments; *word != nullptr; ++word) {
    const std::string_view option = *word;
    if (option.starts_with("--export=")) exported = *word + option.find('=') + 1;
    if (option == "--export") exported = word[1];
  }
  return rules().is_active || (exported != nullptr && ::strncasecmp(exported, "ALL", 3) != 0);
}

}  // namespace

long start_srun(const Starter& starter, const char* real, Words arguments, Words environment) {
  note_slurm_job(real, environment);
  if (!needs_agent(arguments, environment) || has_word_with(arguments, agent_name))
    return starter.start(real, arguments, environment);
  const std::size_t count = count_of(arguments);
  const AgentVariables variables(environment);
  const auto** words = static_cast<const char**>(alloca(sizeof(char*) * (((AgentVariables::most() + 6) * count) + 1)));
  const char** end = words;
  Path path;
  bool is_option = false;
  for (std::size_t i = 0, task = find_task(arguments, 1); i < count; ++i) {
    if (i != task || i == 0) {
      const bool is_diverted = is_option && task != 0 && divert_stream(arguments, i, path);
      *end++ = is_diverted ? copy_into(alloca(path.size() + 1), path) : arguments[i];
      is_option = is_option || i == 0 || std::string_view(arguments[i]) == ":";
      // A step is named for its program, unless a later option says otherwise.
      if (i > 0 || task == 0) continue;
      path.assign({"--job-name=", base_name(arguments[task])});
      *end++ = copy_into(alloca(path.size() + 1), path);
      continue;
    }
    is_option = false;
    *end++ = rules().agent;
    *end++ = start_task;
    end = variables.write(static_cast<char*>(alloca(variables.bytes())), end);
    // The task may get no PATH. One that is not found here is left to its node.
    const bool is_found =
        std::strchr(arguments[i], '/') == nullptr && find_on_path(starter.folder, arguments[i], path) == 0;
    *end++ = is_found ? copy_into(alloca(path.size() + 1), path) : arguments[i];
    // A colon starts another part of a heterogeneous step.
    while (task < count && std::string_view(arguments[task]) != ":") ++task;
    task = find_task(arguments, std::min(task + 1, count));
  }
  *end = nullptr;
  return starter.start(real, const_cast<Words>(words), environment);
}

}  // namespace teamtune::view
