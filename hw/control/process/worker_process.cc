#include "hw/control/process/worker_process.h"

#include <fmt/format.h>
#include <poll.h>
#include <spawn.h>
#include <sys/socket.h>
#include <sys/wait.h>

#include <array>
#include <csignal>
#include <cstring>
#include <thread>

#include "model/base/error.h"
#include "model/base/text.h"

namespace wiretwin::hw {
namespace {

constexpr std::size_t kErrorsKept = 400;
constexpr std::chrono::seconds kGrace(2);

/// Sockets rather than pipes, so that writing to a dead worker raises no signal.
std::pair<Descriptor, Descriptor> connected_pair() {
  std::array<int, 2> ends{};
  checked(socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends.data()), "socketpair");
  return {Descriptor(ends[0]), Descriptor(ends[1])};
}

/// Appends what is there. Returns false once the other end has closed.
bool read_some(const Descriptor& from, std::string& into) {
  std::array<char, 65536> block{};
  const ssize_t size = recv(from.get(), block.data(), block.size(), MSG_DONTWAIT);
  into.append(block.data(), static_cast<std::size_t>(std::max<ssize_t>(size, 0)));
  return size > 0 || (size < 0 && errno == EAGAIN);
}

/// In a process group of its own, so that Ctrl-C reaches wiretwin alone.
pid_t spawn(std::vector<std::string> command, const Descriptor& channel, const Descriptor& errors) {
  std::vector<char*> words;
  words.reserve(command.size() + 1);
  for (std::string& word : command) {
    words.push_back(word.data());
  }
  words.push_back(nullptr);
  posix_spawn_file_actions_t files{};
  posix_spawn_file_actions_init(&files);
  posix_spawn_file_actions_adddup2(&files, channel.get(), STDIN_FILENO);
  posix_spawn_file_actions_adddup2(&files, channel.get(), STDOUT_FILENO);
  posix_spawn_file_actions_adddup2(&files, errors.get(), STDERR_FILENO);
  posix_spawnattr_t attributes{};
  posix_spawnattr_init(&attributes);
  posix_spawnattr_setflags(&attributes, POSIX_SPAWN_SETPGROUP | POSIX_SPAWN_SETSIGMASK);
  pid_t id = -1;
  const int error = posix_spawnp(&id, words[0], &files, &attributes, words.data(), environ);
  posix_spawnattr_destroy(&attributes);
  posix_spawn_file_actions_destroy(&files);
  if (error != 0) {
    throw HostError(fmt::format("cannot start {}: {}{}", command[0],
                                std::generic_category().message(error),
                                command[0] == "ip" ? "; install iproute2" : ""));
  }
  return id;
}

/// From the loader's complaint, if `errors` is one. A package leaves DPDK and verbs optional.
std::optional<std::string> missing_library(std::string_view errors) {
  constexpr std::string_view kComplaint = "error while loading shared libraries: ";
  const std::size_t at = errors.find(kComplaint);
  if (at == std::string_view::npos || errors.find("No such file") == std::string_view::npos) {
    return std::nullopt;
  }
  errors.remove_prefix(at + kComplaint.size());
  const std::string_view library = errors.substr(0, errors.find(':'));
  std::string_view remedy = "install it";
  if (library.starts_with("librte_")) {
    remedy = "install the release of DPDK that has it (Debian's package is dpdk)";
  } else if (library.starts_with("libibverbs")) {
    remedy = "install rdma-core (Debian's packages are libibverbs1 and ibverbs-providers)";
  }
  return fmt::format("the worker needs {}, which is not installed; {}", library, remedy);
}

}  // namespace

WorkerProcess::WorkerProcess(const std::vector<std::string>& command) {
  auto [channel, their_channel] = connected_pair();
  auto [errors, their_errors] = connected_pair();
  id_ = spawn(command, their_channel, their_errors);
  channel_ = std::move(channel);
  errors_ = std::move(errors);
}

WorkerProcess::~WorkerProcess() {
  if (id_ <= 0) {
    return;
  }
  dismiss();
  while (waitpid(id_, nullptr, WNOHANG) == 0) {
    if (std::chrono::steady_clock::now() > deadline_) {
      kill(id_, SIGKILL);
    }
    std::this_thread::sleep_for(std::chrono::milliseconds(2));
  }
}

void WorkerProcess::dismiss() {
  if (channel_.get() >= 0) {
    channel_ = Descriptor();
    deadline_ = std::chrono::steady_clock::now() + kGrace;
  }
}

void WorkerProcess::say(const Message& message) {
  const std::string line = encode(message);
  // If it has died, `listen` will say how.
  send(channel_.get(), line.data(), line.size(), MSG_NOSIGNAL);
}

std::optional<Message> WorkerProcess::listen() {
  const bool is_open = read_some(channel_, heard_);
  if (errors_.get() >= 0 && !read_some(errors_, last_errors_)) {
    errors_ = Descriptor();
  }
  last_errors_.erase(0, last_errors_.size() - std::min(last_errors_.size(), kErrorsKept));
  if (const std::size_t end = heard_.find('\n'); end != std::string::npos) {
    const std::string line = heard_.substr(0, end);
    heard_.erase(0, end + 1);
    has_spoken_ = true;
    try {
      return decode(line);
    } catch (const std::runtime_error& error) {
      return Failure{printable(error.what())};
    }
  }
  return is_open ? std::nullopt : std::optional<Message>(cause_of_death());
}

Failure WorkerProcess::cause_of_death() {
  int status = 0;
  if (id_ > 0) {
    kill(id_, SIGKILL);  // No effect on one that is already ending.
    waitpid(std::exchange(id_, -1), &status, 0);
  }
  const std::string words = printable(trimmed(last_errors_));
  const std::string said = words.empty() ? "" : ": " + words;
  if (WIFSIGNALED(status)) {
    return {fmt::format("the worker was ended by signal {} ({}){}", WTERMSIG(status),
                        sigdescr_np(WTERMSIG(status)), said)};
  }
  // Before its first word, it is the launcher or the loader that failed: for want of a namespace,
  // the right to enter one, or a library.
  const bool never_ran = !has_spoken_ && (WEXITSTATUS(status) >= 126);
  if (const auto lack = missing_library(words); lack && never_ran) {
    return {*lack, true};
  }
  return {
      fmt::format("the worker {} with code {}{}",
                  never_ran ? "could not start, and exited" : "exited", WEXITSTATUS(status), said),
      never_ran};
}

void check_starts(const std::string& worker) {
  WorkerProcess process({worker});
  shutdown(process.channel(), SHUT_WR);
  constexpr int kPatienceMs = 10'000;
  pollfd channel{.fd = process.channel(), .events = POLLIN};
  poll(&channel, 1, kPatienceMs);
  const std::optional<Message> last = process.listen();
  if (const Failure* const fault = last ? std::get_if<Failure>(&*last) : nullptr;
      fault != nullptr && fault->host_lacks) {
    throw HostError(fault->cause);
  }
}

}  // namespace wiretwin::hw
