#include "tests/crash/link.h"

#include <algorithm>
#include <iterator>

namespace edge::crash {
namespace {

constexpr transport::Window::Limits kWindowLimits{.parcel_bytes = 100'000,
                                                  .document_events = 5,
                                                  .document_bytes = 2000,
                                                  .unanswered_bytes = 3000};
/// More than any one message, and less than the window assumes.
constexpr std::size_t kLargestTaken = 900;

}  // namespace

Link::Link(std::string uplink, store::Sequence position, const Stage& stage)
    : uplink_(std::move(uplink)),
      stage_(stage),
      window_(kWindowLimits),
      position_(position),
      read_up_to_(position) {}

void Link::work(store::OutboxReader& outbox, Time utc, store::Progress& progress) {
  if (has_broken_ && stage_.sabotage == Sabotage::kNeverReconnect) return;
  for (auto left = stage_.random.below(8); left > 0; --left) send(outbox, utc);
  for (auto left = stage_.random.below(8); left > 0 && !on_the_wire_.empty(); --left) receive();
  for (auto left = stage_.random.below(8); left > 0 && !answers_.empty(); --left) takeAnswer();
  store::Progress settled = window_.takeProgress();
  progress.position = position_ = std::max(position_, settled.position);
  std::ranges::move(settled.refusals, std::back_inserter(progress.refusals));
}

void Link::breakConnection() {
  on_the_wire_.resize(stage_.random.below(on_the_wire_.size() + 1));
  while (!on_the_wire_.empty()) receive();
  answers_.clear();
  window_.restart(kWindowLimits.parcel_bytes);
  read_up_to_ = position_;
  has_broken_ = true;
}

void Link::send(store::OutboxReader& outbox, Time utc) {
  if (const std::size_t room = window_.room(); room > 0) {
    std::vector<store::StoredMessage> messages = outbox.after(uplink_, read_up_to_, room);
    if (!messages.empty()) read_up_to_ = messages.back().sequence;
    window_.add(std::move(messages));
  }
  std::optional<transport::Parcel> parcel = window_.next(utc);
  if (!parcel) return;
  stage_.fuse.take(Step::kSend);
  if (stage_.sabotage == Sabotage::kSettleWhenSent) window_.accept(parcel->first);
  if (stage_.sabotage == Sabotage::kNewIdForRepeat && parcel->first <= newest_sent_) {
    if (const auto id = parcel->payload.find("uuid:"); id != std::string::npos)
      parcel->payload.replace(id + 5, 8, "00000000");
  }
  newest_sent_ = std::max(newest_sent_, parcel->first);
  on_the_wire_.push_back(std::move(*parcel));
}

void Link::receive() {
  const transport::Parcel& parcel = on_the_wire_.front();
  Answer& answer = answers_.emplace_back(Answer{parcel.first});
  if (uplink_ == "cloud" && parcel.name == "late") {
    answer.verdict = Answer::Verdict::kRefused;
    stage_.judge.onRefusal(uplink_, parcel.name);
  } else if (parcel.payload.size() > kLargestTaken) {
    answer.verdict = Answer::Verdict::kTooLarge;
  } else {
    stage_.judge.onArrival(uplink_, parcel);
  }
  on_the_wire_.pop_front();
}

void Link::takeAnswer() {
  stage_.fuse.take(Step::kTakeAnswer);
  std::swap(answers_[stage_.random.below(answers_.size())], answers_.back());
  const Answer answer = answers_.back();
  answers_.pop_back();
  switch (answer.verdict) {
    case Answer::Verdict::kAccepted:
      window_.accept(answer.first);
      break;
    case Answer::Verdict::kRefused:
      window_.refuse(answer.first, "not authorized");
      break;
    case Answer::Verdict::kTooLarge:
      window_.refuseAsTooLarge(answer.first, "too large");
      break;
  }
}

}  // namespace edge::crash
