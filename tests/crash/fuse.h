#pragma once

#include <array>
#include <cstddef>
#include <optional>
#include <string_view>

namespace edge::crash {

/// The things that an agent can be about to do when it dies.
enum class Step {
  kCreateFile,
  kWriteLog,
  kSyncLog,
  kWriteFile,
  kSyncFile,
  kResize,
  kRemove,
  kTakeInput,
  kCommit,
  kAnnounceCommit,
  kSend,
  kTakeAnswer,
};

inline constexpr std::array<std::string_view, 12> kStepNames{
    "create a file",  "write the log",     "sync the log",  "write the file",
    "sync the file",  "resize a file",     "remove a file", "take an input",
    "begin a commit", "announce a commit", "send",          "take an answer"};

/// Unwinds an agent that has died. It is no std::exception, so nothing in the agent catches it.
struct Crash {};

/// Counts an agent's steps, and ends its life at a chosen one.
class Fuse {
 public:
  /// So many more steps are taken. With none given, it never blows.
  void arm(std::optional<int> steps) {
    left_ = steps;
    blown_at_.reset();
  }

  /// False for the fatal step, and for all after it.
  bool allows(Step step) {
    if (!blown_at_ && left_ && (*left_)-- == 0) blown_at_ = step;
    return !blown_at_;
  }

  void take(Step step) {
    if (!allows(step)) throw Crash();
  }

  std::optional<Step> blownAt() const { return blown_at_; }

 private:
  std::optional<int> left_;
  std::optional<Step> blown_at_;
};

}  // namespace edge::crash
