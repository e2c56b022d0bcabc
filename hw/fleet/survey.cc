#include "hw/fleet/survey.h"

#include <fmt/format.h>
#include <sys/wait.h>

#include <algorithm>
#include <cstdio>
#include <memory>
#include <span>
#include <sstream>

#include "hw/control/hosts/host_file.h"
#include "hw/control/process/launcher.h"
#include "model/base/text.h"
#include "model/quoting/escape.h"

namespace wiretwin::hw {
namespace {

constexpr std::size_t kAtOnce = 128;
constexpr std::size_t kWordsKept = 300;
constexpr int kSecondsAllowed = 25;
constexpr int kTimedOut = 124;
constexpr int kNotFound = 127;

/// Each answer is marked, because a login may print anything.
constexpr const char* kQuestions = R"sh(PATH=$PATH:/usr/sbin:/sbin
say() { echo "wiretwin-$1 $2"; }
ip -o -4 address show up scope global | while read -r _ _ _ own _; do say address "${own%/*}"; done
set -- $SSH_CONNECTION
[ -z "$SLURMD_NODENAME" ] || set -- - - $(getent ahostsv4 "$SLURMD_NODENAME")
say reached "$3"
say kernel "$(uname -r)"
say network "$(cat /proc/sys/kernel/random/boot_id)$(readlink /proc/self/ns/net)")sh";

struct Answer {
  int code = 0;
  std::string text;  ///< Its output and its errors.
};

/// A command that runs meanwhile.
class Question {
 public:
  explicit Question(const CommandWords& command) {
    const std::string line = fmt::format("exec timeout --foreground -k 2 {} {} </dev/null 2>&1",
                                         kSecondsAllowed, shell_arguments(command));
    // NOLINTNEXTLINE(bugprone-command-processor,cert-env33-c): every word is quoted
    pipe_.reset(popen(line.c_str(), "re"));
    if (!pipe_) {
      throw HostError("cannot start a shell: " + std::generic_category().message(errno));
    }
  }

  Answer answer() {
    Answer answer;
    for (int letter = std::fgetc(pipe_.get()); letter != EOF; letter = std::fgetc(pipe_.get())) {
      answer.text += static_cast<char>(letter);
    }
    const int status = pclose(pipe_.release());
    answer.code = WIFEXITED(status) ? WEXITSTATUS(status) : kTimedOut;
    return answer;
  }

 private:
  std::unique_ptr<FILE, int (*)(FILE*)> pipe_{nullptr, pclose};
};

std::string problem_in(const Answer& answer) {
  if (answer.code == kTimedOut) {
    return fmt::format("it gave no answer in {} s", kSecondsAllowed);
  }
  // Banners come first, and the cause last.
  std::string_view words = trimmed(answer.text);
  while (words.size() > kWordsKept && words.find('\n') != std::string_view::npos) {
    words.remove_prefix(words.find('\n') + 1);
  }
  return words.empty() ? fmt::format("its launcher exited with code {}", answer.code)
                       : printable(words);
}

HostSurvey survey_in(const Answer& answer) {
  HostSurvey survey;
  std::string reached;
  std::istringstream words(answer.text);
  for (std::string word, previous; words >> word; previous = word) {
    if (previous == "wiretwin-address") {
      survey.addresses.push_back(word);
    } else if (previous == "wiretwin-reached") {
      reached = word;
    } else if (previous == "wiretwin-kernel") {
      survey.kernel = word;
    } else if (previous == "wiretwin-network") {
      survey.network = word;
    }
  }
  if (survey.network.empty()) {
    return {.problem = problem_in(answer)};
  }
  if (std::ranges::count(survey.addresses, reached) > 0) {
    survey.addresses = {reached};
  }
  return survey;
}

}  // namespace

std::vector<Endpoint> allocated_hosts(const std::string& node_list, const LaunchOptions& options) {
  const Answer answer = Question({"scontrol", "--", "show", "hostnames", node_list}).answer();
  // It exits with 0 even where it cannot read the list.
  if (answer.code != 0 || answer.text.find(' ') != std::string::npos) {
    throw HostError("scontrol cannot list the allocation's hosts: " + problem_in(answer));
  }
  return read_host_file({"SLURM_JOB_NODELIST", answer.text}, options);
}

void survey(Endpoints& endpoints) {
  std::vector<Endpoint*> hosts(endpoints.hosts.size());
  std::ranges::transform(endpoints.hosts, hosts.begin(), [](Endpoint& host) { return &host; });
  if (hosts.empty()) {
    hosts = {&endpoints.near, &endpoints.far};
  }
  if (std::ranges::all_of(hosts, [](auto* host) { return host->launcher == Launcher::local; })) {
    return;
  }
  std::size_t lacking = 0;
  for (std::size_t first = 0; first < hosts.size(); first += kAtOnce) {
    const auto some = std::span(hosts).subspan(first, std::min(kAtOnce, hosts.size() - first));
    std::vector<Question> questions;
    questions.reserve(some.size());
    for (const Endpoint* host : some) {
      questions.emplace_back(command_on(*host, {"/bin/sh", "-c", kQuestions}));
    }
    for (std::size_t i = 0; i < some.size(); ++i) {
      const Answer answer = questions[i].answer();
      some[i]->survey = survey_in(answer);
      lacking += answer.code == kNotFound ? 1 : 0;
    }
  }
  if (lacking == hosts.size()) {
    throw HostError("the launcher cannot be started: " + hosts.front()->survey.problem);
  }
}

}  // namespace wiretwin::hw
