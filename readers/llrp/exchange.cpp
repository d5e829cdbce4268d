#include "readers/llrp/exchange.h"

#include <fmt/core.h>

#include <algorithm>

#include "readers/llrp/notices.h"

namespace edge::readers::llrp {
namespace {

/// A reader that is this far behind is not going to answer the oldest.
constexpr std::size_t kMostPending = 64;

}  // namespace

void Exchange::ask(const Request& request, OnAnswer on_answer) {
  appendFrame(output_, request.type, ++last_id_, request.body);
  if (pending_.size() == kMostPending) pending_.pop_front();
  pending_.push_back({last_id_, answerTo(request.type), request.purpose, std::move(on_answer)});
}

void Exchange::onAnswer(const Frame& frame, Time now) {
  // Some readers do not echo the id. Theirs answers the oldest request that it can.
  const bool echoed = frame.id >= 1 && frame.id <= last_id_;
  const auto match = std::ranges::find_if(pending_, [&](const Pending& request) {
    const bool fits = frame.type == request.answer_type || frame.type == MessageType::kError;
    return fits && (!echoed || frame.id == request.id);
  });
  if (match == pending_.end()) return;

  Refusal refusal = decodeRefusal(frame);
  if (refusal) refusal = fmt::format("the reader refused to {}: {}", match->purpose, *refusal);
  const OnAnswer on_answer = std::move(match->on_answer);
  pending_.erase(match);
  if (on_answer) on_answer(refusal, now);
}

}  // namespace edge::readers::llrp
