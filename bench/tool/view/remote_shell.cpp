#include <alloca.h>

#include "agent_words.hpp"
#include "launchers.hpp"

namespace teamtune::view {
namespace {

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
