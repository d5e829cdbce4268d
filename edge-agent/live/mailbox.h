#pragma once

#include <functional>
#include <future>
#include <mutex>
#include <vector>

#include "core/error.h"

namespace edge {

/// The agent cannot do now what may be right to ask.
class Unavailable : public Error {
 public:
  using Error::Error;
};

/// Has one thread do work for others.
class Mailbox {
 public:
  /// `wake` asks that thread for a call of serve().
  explicit Mailbox(std::function<void()> wake) : wake_(std::move(wake)) {}

  /// Waits until `work` has run, and throws what it throws, or Unavailable once this is closed.
  void call(const std::function<void()>& work);

  void serve();
  void close();

 private:
  std::function<void()> wake_;
  std::mutex mutex_;
  std::vector<std::packaged_task<void()>> waiting_;
  bool closed_ = false;
};

}  // namespace edge
