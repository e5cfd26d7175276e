// Changes the files in its working directory in the ways that C and C++ have, and prints what it then sees.

#include <dirent.h>
#include <dlfcn.h>
#include <fcntl.h>
#include <ftw.h>
#include <glob.h>
#include <spawn.h>
#include <sys/socket.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <sys/un.h>
#include <sys/wait.h>
#include <unistd.h>

#include <array>
#include <cstdio>
#include <cstdlib>
#include <filesystem>
#include <fstream>
#include <iostream>
#include <set>
#include <string>

namespace {

namespace fs = std::filesystem;

void require(bool holds, const char* what) {
  if (holds) return;
  std::perror(what);
  std::exit(1);
}

void use_stdio() {
  std::FILE* file = std::fopen("a", "a");
  require(file != nullptr && std::fputs("appended\n", file) >= 0, "fopen");
  require(std::freopen("b", "r+", file) != nullptr && std::fputs("B", file) >= 0 && std::fclose(file) == 0, "freopen");
  require(std::fopen("c", "wx") == nullptr && errno == EEXIST, "fopen of a new file");
  std::string name = "draft-XXXXXX";
  require(::write(::mkstemp(name.data()), "temporary\n", 10) == 10 && std::rename(name.c_str(), "c") == 0, "mkstemp");
  name = "folder-XXXXXX";
  require(
      ::mkdtemp(name.data()) != nullptr && ::syscall(SYS_renameat2, AT_FDCWD, name.c_str(), AT_FDCWD, "made", 0) == 0,
      "mkdtemp");
}

void use_streams() {
  std::ofstream("made/text") << "streamed\n";
  fs::copy("tree", "made/tree", fs::copy_options::recursive | fs::copy_options::copy_symlinks);
  fs::resize_file("tree/leaf", 2);
  fs::remove_all("tree/deep");
  fs::create_directories("tree/deep/again");
  fs::create_directory_symlink("made", "link");
  std::cout << fs::canonical("link/text").lexically_relative(fs::current_path()) << '\n';
}

void use_numbered_calls() {
  require(::syscall(SYS_linkat, AT_FDCWD, "b", AT_FDCWD, "made/hard", 0) == 0 && ::syscall(SYS_truncate, "a", 4) == 0 &&
              ::syscall(SYS_fchmodat, AT_FDCWD, "d", 0600) == 0 && ::syscall(SYS_unlinkat, AT_FDCWD, "b", 0) == 0 &&
              ::syscall(SYS_mkdirat, AT_FDCWD, "b", 0700) == 0 &&
              ::syscall(SYS_symlinkat, "../a", AT_FDCWD, "b/a") == 0,
          "syscall");
}

void use_sockets() {
  const sockaddr_un address{.sun_family = AF_UNIX, .sun_path = "made/socket"};
  const auto* any = reinterpret_cast<const sockaddr*>(&address);
  const int server = ::socket(AF_UNIX, SOCK_STREAM, 0);
  require(::bind(server, any, sizeof address) == 0 && ::listen(server, 1) == 0, "bind");
  require(::connect(::socket(AF_UNIX, SOCK_STREAM, 0), any, sizeof address) == 0 && fs::remove("made/socket"),
          "connect");
}

void start_others() {
  posix_spawn_file_actions_t actions;
  ::posix_spawn_file_actions_init(&actions);
  ::posix_spawn_file_actions_addchdir_np(&actions, "made");
  ::posix_spawn_file_actions_addopen(&actions, STDOUT_FILENO, "../d", O_WRONLY | O_TRUNC, 0);
  std::array<std::string, 3> words{"sh", "-c", "cat text; echo spawned >> ../a"};
  std::array<char*, 4> arguments{words[0].data(), words[1].data(), words[2].data(), nullptr};
  pid_t child = 0;
  require(::posix_spawnp(&child, "sh", &actions, nullptr, arguments.data(), &arguments.back()) == 0 &&
              ::waitpid(child, nullptr, 0) == child,
          "posix_spawnp");
  ::clearenv();
  require(::pclose(::popen("echo piped >> a", "r")) == 0, "popen");
  ::clearenv();
  require(std::system("echo system >> a") == 0, "system");
}

std::set<std::string> seen;

void search() {
  glob_t found{};
  require(::glob("*/*", GLOB_MARK, nullptr, &found) == 0, "glob");
  for (std::size_t i = 0; i < found.gl_pathc; ++i) std::cout << "glob " << found.gl_pathv[i] << '\n';
  dirent** entries = nullptr;
  for (int i = 0, count = ::scandir(".", &entries, nullptr, ::alphasort); i < count; ++i)
    std::cout << "scandir " << entries[i]->d_name << '\n';
  const auto note = [](const char* path, const struct stat*, int kind, FTW* where) {
    seen.insert("nftw " + std::string(path) + ' ' + std::to_string(kind) + ' ' + (path + where->base));
    return 0;
  };
  require(::nftw(".", note, 4, FTW_PHYS | FTW_DEPTH) == 0, "nftw");
  for (const auto& entry : fs::recursive_directory_iterator(".")) {
    std::string text;
    if (entry.is_regular_file()) std::getline(std::ifstream(entry.path()), text, '\0');
    seen.insert(entry.path().string() + ": " + text);
  }
  for (const std::string& line : seen) std::cout << line << '\n';
}

}  // namespace

int main(int argc, char** argv) {
  if (argc > 1) {
    require(::dlopen(argv[1], RTLD_NOW) != nullptr, "dlopen");
    return 0;
  }
  use_stdio();
  use_numbered_calls();
  use_streams();
  use_sockets();
  start_others();
  search();
  // What it has allocated is left to the end of the process, so no leak check is to run.
  std::cout.flush();
  std::_Exit(0);
}
