#include "edge-agent/stop_signal.h"

#include <algorithm>
#include <csignal>

#include "core/clock.h"

namespace edge {

StopSignal::StopSignal(std::optional<Duration> limit) {
  sigset_t signals;
  sigemptyset(&signals);
  sigaddset(&signals, SIGINT);
  sigaddset(&signals, SIGTERM);
  // A closed terminal sends it. Under nohup it is ignored, and must stay so.
  struct sigaction hangup{};
  if (sigaction(SIGHUP, nullptr, &hangup) == 0 && hangup.sa_handler != SIG_IGN)
    sigaddset(&signals, SIGHUP);
  pthread_sigmask(SIG_BLOCK, &signals, nullptr);
  const Time deadline = limit ? currentTime() + *limit : kNever;
  waiter_ = std::jthread([this, signals, deadline] {
    for (Time now = currentTime(); now < deadline; now = currentTime()) {
      const Duration wait = std::min<Duration>(deadline - now, 1h);
      const timespec timeout{static_cast<time_t>(wait / 1s),
                             static_cast<long>(wait % 1s / 1us * 1000)};
      if (sigtimedwait(&signals, nullptr, &timeout) > 0) break;
    }
    source_.request_stop();
  });
}

StopSignal::~StopSignal() {
  // NOLINTNEXTLINE(bugprone-bad-signal-to-kill-thread): it is blocked, and only ends the wait.
  pthread_kill(waiter_.native_handle(), SIGTERM);
}

}  // namespace edge
