#include "transport/window.h"

#include <fmt/core.h>

#include <algorithm>
#include <iterator>

#include "transport/epcis/document.h"

namespace edge::transport {
namespace {

std::string payloadOf(const std::vector<Message>& messages, Time now) {
  const Message& first = messages.front();
  if (first.type == Message::Type::kEpcis) return epcis::makeDocument(messages, now);
  std::string lines = first.body;
  for (std::size_t next = 1; next < messages.size(); ++next)
    lines.append("\n").append(messages[next].body);
  return lines;
}

}  // namespace

void Window::restart(std::size_t parcel_bytes) {
  limits_.parcel_bytes = parcel_bytes;
  batches_.clear();
  waiting_.clear();
  waiting_bytes_ = 0;
  largest_accepted_ = 0;
}

std::size_t Window::room() const {
  // Twice a document, since a footprint counts more than the bytes that are sent.
  const std::size_t wanted = 2 * limits_.document_bytes;
  return waiting_bytes_ < wanted ? 2 * wanted - waiting_bytes_ : 0;
}

void Window::add(std::vector<store::StoredMessage> messages) {
  for (store::StoredMessage& stored : messages) {
    waiting_bytes_ += store::footprint(stored.message);
    waiting_.push_back(std::move(stored));
  }
}

std::optional<Parcel> Window::next(Time now) {
  while (Batch* batch = nextUnsent(now)) {
    const Message& first = batch->messages.front();
    std::string payload = payloadOf(batch->messages, now);
    batch->payload_bytes = payload.size();
    if (first.name.size() + payload.size() <= limits_.parcel_bytes) {
      batch->stage = Batch::Stage::kSent;
      return Parcel{batch->first, first.type, first.name, std::move(payload)};
    }
    batch->stage = Batch::Stage::kSettled;
    batch->refusal =
        fmt::format("too large: {} bytes, and the receiver takes {}", payload.size(),
                    limits_.parcel_bytes - std::min(limits_.parcel_bytes, first.name.size()));
  }
  return std::nullopt;
}

Window::Batch* Window::nextUnsent(Time now) {
  std::size_t unanswered = 0;
  for (Batch& batch : batches_) {
    if (batch.stage == Batch::Stage::kUnsent) return &batch;
    if (batch.stage == Batch::Stage::kSent && batch.messages.size() > 1 &&
        batch.payload_bytes > largest_accepted_) {
      return nullptr;
    }
    // Settled ones count too: they stay in memory while an earlier one lacks its answer.
    unanswered += batch.payload_bytes;
    if (unanswered >= limits_.unanswered_bytes) return nullptr;
  }
  return waiting_.empty() ? nullptr : &batches_.emplace_back(takeBatch(now));
}

Window::Batch Window::takeBatch(Time now) {
  Batch batch{.first = waiting_.front().sequence};
  takeWaiting(batch);
  if (batch.first <= alone_up_to_ || !nextWaitingContinues(batch)) return batch;

  const std::size_t name_bytes = batch.messages.front().name.size();
  std::size_t bytes = payloadOf(batch.messages, now).size();
  while (batch.messages.size() < limits_.document_events && nextWaitingContinues(batch)) {
    bytes += waiting_.front().message.body.size() + 1;
    if (bytes > limits_.document_bytes || name_bytes + bytes > limits_.parcel_bytes) break;
    takeWaiting(batch);
  }
  return batch;
}

void Window::takeWaiting(Batch& batch) {
  waiting_bytes_ -= store::footprint(waiting_.front().message);
  batch.messages.push_back(std::move(waiting_.front().message));
  waiting_.pop_front();
}

bool Window::nextWaitingContinues(const Batch& batch) const {
  if (waiting_.empty()) return false;
  const Message& first = batch.messages.front();
  const store::Sequence sequence = waiting_.front().sequence;
  const Message& message = waiting_.front().message;
  return (first.type == Message::Type::kEpcis || first.type == Message::Type::kStream) &&
         message.type == first.type && message.name == first.name &&
         message.namespaces == first.namespaces &&
         sequence == batch.first + std::ssize(batch.messages);
}

std::deque<Window::Batch>::iterator Window::findSent(store::Sequence first) {
  return std::ranges::find_if(batches_, [first](const Batch& batch) {
    return batch.first == first && batch.stage == Batch::Stage::kSent;
  });
}

std::size_t Window::accept(store::Sequence first) {
  const auto batch = findSent(first);
  if (batch == batches_.end()) return 0;
  batch->stage = Batch::Stage::kSettled;
  largest_accepted_ = std::max(largest_accepted_, batch->payload_bytes);
  return batch->messages.size();
}

void Window::refuse(store::Sequence first, const std::string& reason) {
  const auto batch = findSent(first);
  if (batch == batches_.end()) return;
  if (batch->messages.size() == 1) {
    batch->stage = Batch::Stage::kSettled;
    batch->refusal = reason;
    return;
  }
  std::vector<Batch> singles;
  for (Message& event : batch->messages) {
    singles.push_back({.first = first + std::ssize(singles)});
    singles.back().messages.push_back(std::move(event));
  }
  alone_up_to_ = std::max(alone_up_to_, singles.back().first);
  batches_.insert(batches_.erase(batch), std::make_move_iterator(singles.begin()),
                  std::make_move_iterator(singles.end()));
}

void Window::refuseAsTooLarge(store::Sequence first, const std::string& reason) {
  if (const auto batch = findSent(first); batch != batches_.end()) {
    const std::size_t likely_to_pass = std::max(largest_accepted_, batch->payload_bytes / 2);
    limits_.document_bytes = std::min(limits_.document_bytes, likely_to_pass);
  }
  refuse(first, reason);
}

store::Progress Window::takeProgress() {
  store::Progress progress;
  while (!batches_.empty() && batches_.front().stage == Batch::Stage::kSettled) {
    Batch& batch = batches_.front();
    progress.position = batch.first + std::ssize(batch.messages) - 1;
    if (!batch.refusal.empty())
      progress.refusals.push_back({batch.first, std::move(batch.refusal)});
    batches_.pop_front();
  }
  return progress;
}

}  // namespace edge::transport
