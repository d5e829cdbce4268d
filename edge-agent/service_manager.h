#pragma once

#include <chrono>
#include <string>
#include <string_view>
#include <thread>

namespace edge {

/// Tells systemd how the agent is doing, and does nothing when systemd did not start it.
/// Use it from the pipeline's thread alone, so that the watchdog notices when that thread hangs.
///
/// A start or a reload may replay a long journal. From construction until ready(), and during a
/// Reload, a thread of its own therefore asks systemd for more time, for up to half an hour.
class ServiceManager {
 public:
  /// Lasts as long as a reload, whether that works or not.
  class Reload {
   public:
    explicit Reload(ServiceManager& manager);
    Reload(const Reload&) = delete;
    Reload& operator=(const Reload&) = delete;
    ~Reload() { manager_.ready(); }

   private:
    ServiceManager& manager_;
  };

  /// Make it after the StopSignal, whose signal mask its thread must inherit.
  ServiceManager();

  void ready();
  void stopping();

  /// The line that `systemctl status` shows. It is sent only when it changes.
  void setStatus(std::string_view text);

  /// Call it on each turn of the loop. It sends a few pings in each watchdog period.
  void ping();

 private:
  void askForTime();

  /// Zero when there is no watchdog.
  std::chrono::microseconds ping_interval_;
  std::chrono::steady_clock::time_point next_ping_;
  std::string status_;
  std::jthread asker_;
};

}  // namespace edge
