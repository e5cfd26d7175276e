#include "launchers.hpp"

#include <alloca.h>
#include <strings.h>

#include <cctype>
#include <utility>

#include "changes.hpp"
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

// The agent's variables, as words that mean the same to any shell and to none.
class AgentVariables {
 public:
  explicit AgentVariables(Words environment) : environment_(environment) {}

  static std::size_t most() { return rules().items.size() + 1; }
  std::size_t bytes() const {
    std::size_t bytes = 0;
    for_each([&](std::string_view entry) { bytes += (3 * entry.size()) + 1; });
    return bytes;
  }

  // Adds them to `words`, with "--", and returns the end of that.
  const char** write(char* memory, const char** words) const {
    for_each([&](std::string_view entry) {
      *words++ = memory;
      for (const unsigned char letter : entry) {
        const bool is_plain = letter < 128 && (std::isalnum(letter) != 0 || std::strchr("/._-:=", letter) != nullptr);
        constexpr std::string_view digits = "0123456789ABCDEF";
        *memory++ = is_plain ? static_cast<char>(letter) : '%';
        if (!is_plain) memory = std::ranges::copy(std::array{digits[letter / 16], digits[letter % 16]}, memory).out;
      }
      *memory++ = '\0';
    });
    *words++ = "--";
    return words;
  }

 private:
  template <class Take>
  void for_each(const Take& take) const {
    const auto take_named = [&](std::string_view name) {
      if (const char* value = find_variable(environment_, name)) take(value - name.size() - 1);
    };
    take_named(rules_variable);
    for (const Item& item : rules().items) {
      if (item.rule == carried_variable) take_named(item.name());
    }
  }

  Words environment_;
};

// Tells teamtune how to get to these hosts again. The same way has the same name.
void note_way(const char* program, std::span<const char* const> words) {
  if (*rules().hosts_folder == '\0') return;
  Path way;
  if (*program != '/' && path_of(AT_FDCWD, way) == 0) way.append("/");
  way.append({program, std::strlen(program) + 1});
  for (const char* word : words) way.append({word, std::strlen(word) + 1});
  Path note({rules().hosts_folder, "/", way_note});
  note.append_number(hash_of(way.view()));
  kernel(SYS_write, OpenFile(note.c_str(), O_WRONLY | O_CREAT, 0600).get(), way.data(), way.size());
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

// The word that ends with the daemon's name; zero when there is none. A shell's commands may come first in it.
std::size_t find_daemon(Words arguments) {
  for (std::size_t i = 2, count = count_of(arguments); i < count; ++i) {
    std::string_view word = arguments[i];
    if (word.ends_with('"')) word.remove_suffix(1);
    if (word.ends_with("hydra_pmi_proxy") && has_word_with(arguments + i, "--control-port")) return i;
    if ((word.ends_with("orted") || word.ends_with("prted")) && has_word_with(arguments + i, "_hnp_uri")) return i;
  }
  return 0;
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

bool is_remote_launch(const char* path, Words arguments) {
  return find_daemon(arguments) != 0 && base_name(path) != "srun" && !has_word_with(arguments, agent_name);
}

long start_remote_shell(const Starter& starter, const char* real, Words arguments, Words environment) {
  const std::size_t daemon = find_daemon(arguments);
  // For some shells, Open MPI first opens a subshell that reads the profile.
  note_way(real, {arguments + 1, arguments + daemon - (arguments[daemon - 1][0] == '(' ? 1 : 0)});
  const std::string_view word = arguments[daemon];
  const std::size_t start = word.ends_with('"') ? word.rfind('"', word.size() - 2) : word.find_last_of(" ;") + 1;
  auto* const agent = static_cast<char*>(alloca(word.size() + (4 * std::strlen(rules().agent)) + 1));
  char* letters = std::ranges::copy(up_to(word, start), agent).out;
  for (const char letter : std::string_view(rules().agent)) {
    if (letter > 0 && std::isalnum(letter) == 0 && std::strchr("/._-+", letter) == nullptr) *letters++ = '\\';
    *letters++ = letter;
  }
  *letters = '\0';

  const AgentVariables variables(environment);
  const std::size_t count = count_of(arguments);
  const auto** words = static_cast<const char**>(alloca(sizeof(char*) * (count + AgentVariables::most() + 4)));
  const char** end = std::copy_n(arguments, daemon, words);
  *end++ = agent;
  *end++ = start_daemon;
  end = variables.write(static_cast<char*>(alloca(variables.bytes())), end);
  *end++ = arguments[daemon] + up_to(word, start).size();
  *std::copy(arguments + daemon + 1, arguments + count, end) = nullptr;

  // The remote shell itself is no part of the run: it has its own files, and may be of any kind of program.
  const char* setting = find_variable(environment, rules_variable) - sizeof rules_variable;
  const std::size_t place = std::find(environment, environment + count_of(environment), setting) - environment;
  return with_spliced(environment, place, place + 1, {},
                      [&](Words rest) { return starter.start(real, const_cast<Words>(words), rest); });
}

}  // namespace teamtune::view
