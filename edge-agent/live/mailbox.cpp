#include "edge-agent/live/mailbox.h"

#include <utility>

namespace edge {

void Mailbox::call(const std::function<void()>& work) {
  std::future<void> done;
  {
    std::packaged_task<void()> task([&work] { work(); });
    done = task.get_future();
    const std::lock_guard lock(mutex_);
    if (!closed_) {
      waiting_.push_back(std::move(task));
      wake_();
    }
  }
  try {
    done.get();
  } catch (const std::future_error&) {
    throw Unavailable("the agent is stopping");
  }
}

void Mailbox::serve() {
  std::unique_lock lock(mutex_);
  auto tasks = std::exchange(waiting_, {});
  lock.unlock();
  for (auto& task : tasks) task();
}

void Mailbox::close() {
  const std::lock_guard lock(mutex_);
  closed_ = true;
  waiting_.clear();
}

}  // namespace edge
