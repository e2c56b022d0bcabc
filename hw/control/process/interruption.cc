#include "hw/control/process/interruption.h"

#include <sys/signalfd.h>

namespace wiretwin::hw {

Interruption::Interruption() {
  sigset_t held{};
  for (const int signal : {SIGINT, SIGTERM, SIGHUP}) {
    // Under nohup a hang-up is ignored, and must stay so.
    struct sigaction action{};
    sigaction(signal, nullptr, &action);
    if (signal != SIGHUP || action.sa_handler != SIG_IGN) {
      sigaddset(&held, signal);
    }
  }
  signals_ = Descriptor(checked(signalfd(-1, &held, SFD_NONBLOCK | SFD_CLOEXEC), "signalfd"));
  pthread_sigmask(SIG_BLOCK, &held, &previous_);
}

Interruption::~Interruption() { pthread_sigmask(SIG_SETMASK, &previous_, nullptr); }

void Interruption::check() const {
  if (signalfd_siginfo signal{}; read(signals_.get(), &signal, sizeof signal) > 0) {
    throw Interrupted(static_cast<int>(signal.ssi_signo));
  }
}

}  // namespace wiretwin::hw
