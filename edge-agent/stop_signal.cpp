#include "edge-agent/stop_signal.h"

#include <algorithm>
#include <csignal>
#include <utility>

#include "core/clock.h"

namespace edge {

StopSignal::StopSignal(std::optional<Duration> limit, Hangup hangup) {
  sigset_t signals;
  sigemptyset(&signals);
  sigaddset(&signals, SIGINT);
  sigaddset(&signals, SIGTERM);
  // A closed terminal sends it. Under nohup it is ignored, and must not stop us.
  struct sigaction inherited{};
  if (hangup == Hangup::kReloads ||
      (sigaction(SIGHUP, nullptr, &inherited) == 0 && inherited.sa_handler != SIG_IGN)) {
    sigaddset(&signals, SIGHUP);
  }
  pthread_sigmask(SIG_BLOCK, &signals, nullptr);
  const Time deadline = limit ? currentTime() + *limit : kNever;
  waiter_ = std::jthread([this, signals, deadline, hangup] {
    for (Time now = currentTime(); now < deadline; now = currentTime()) {
      const Duration wait = std::min<Duration>(deadline - now, 1h);
      const timespec timeout{static_cast<time_t>(wait / 1s),
                             static_cast<long>(wait % 1s / 1us * 1000)};
      const int signal = sigtimedwait(&signals, nullptr, &timeout);
      if (signal == SIGHUP && hangup == Hangup::kReloads) {
        noteHangup();
      } else if (signal > 0) {
        break;
      }
    }
    source_.request_stop();
  });
}

StopSignal::~StopSignal() {
  // NOLINTNEXTLINE(bugprone-bad-signal-to-kill-thread): it is blocked, and only ends the wait.
  pthread_kill(waiter_.native_handle(), SIGTERM);
}

void StopSignal::noteHangup() {
  const std::lock_guard lock(mutex_);
  has_hangup_ = true;
  hung_up_.notify_one();
}

bool StopSignal::awaitHangup(const std::stop_token& done) {
  std::unique_lock lock(mutex_);
  hung_up_.wait(lock, done, [this] { return has_hangup_; });
  return std::exchange(has_hangup_, false) && !done.stop_requested();
}

}  // namespace edge
