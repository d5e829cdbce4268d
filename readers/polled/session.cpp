#include "readers/polled/session.h"

#include <fmt/core.h>

#include <algorithm>
#include <utility>

#include "core/text.h"

namespace edge::readers::polled {
namespace {

using Purpose = Request::Purpose;

constexpr Duration kAnswerPatience = 500ms;
/// An inventory of many tags takes up to a second.
constexpr Duration kInventoryPatience = 2s;
/// Longer than a USB adapter holds bytes back, which is 16 ms.
constexpr Duration kGapAfterLastTag = 30ms;
/// For the inventory that is under way, and then the outputs.
constexpr Duration kClosePatience = 1500ms;
constexpr int kOutputTries = 3;
constexpr std::size_t kNoiseShown = 16;

}  // namespace

Session::Session(std::unique_ptr<Protocol> protocol, const Options& options, Reporter& reporter,
                 Time connected)
    : protocol_(std::move(protocol)),
      options_(options),
      reporter_(reporter),
      finder_(protocol_->framing(), [this](ByteView noise) { onNoise(noise); }),
      routine_{protocol_->identify()},
      now_(connected),
      last_inventory_(connected) {}

void Session::receive(ByteView bytes, Time now) {
  // While the agent was too busy to ask, the reader could not answer.
  if (now > deadline()) last_inventory_ = std::min(now, last_inventory_ + (now - deadline()));
  now_ = now;
  finder_.add(bytes);
  takeFrames();
  if (pending_ && now >= std::min(pending_->settled, pending_->give_up)) {
    const Pending ended = *std::exchange(pending_, std::nullopt);
    if (ended.settled == kNever) onUnanswered(ended.request);
  }
  if (!failure_ && now >= last_inventory_ + options_.timeout) failure_ = silenceReason();
  sendNext();
}

void Session::takeFrames() {
  while (const std::optional<ByteView> frame = finder_.next(now_)) {
    in_noise_ = false;
    const std::size_t reads = reporter_.report().reads.size();
    const Answer answer = protocol_->onFrame(*frame, now_, reporter_);
    if (reporter_.report().reads.size() > reads) noteInventory();
    onAnswer(answer);
  }
  reporter_.creditAntennas();
}

void Session::onNoise(ByteView noise) {
  // One run of noise counts once, however it was split.
  if (std::exchange(in_noise_, true)) return;
  const std::string start = toHex(noise.first(std::min(noise.size(), kNoiseShown)));
  reporter_.drop(now_, "bad_frame", "dropped bytes that are no frame, beginning " + start);
  if (trouble_.empty())
    trouble_ = "what it sends is no frame, so check the driver and the baud rate";
}

void Session::onAnswer(const Answer& answer) {
  using Kind = Answer::Kind;
  if (!pending_ || answer.kind == Kind::kUnrelated) return;
  if (answer.command && answer.command != pending_->request.command) return;
  if (answer.kind == Kind::kMoreFollows) return;
  if (answer.kind == Kind::kPerhapsLast) {
    pending_->settled = now_ + kGapAfterLastTag;
    return;
  }
  const Request request = std::exchange(pending_, std::nullopt)->request;
  if (request.purpose == Purpose::kSelect && answer.kind != Kind::kDone) {
    // The inventory that comes next would use another antenna.
    routine_.pop_front();
  }
  if (answer.kind == Kind::kRefused) return onRefusal(request, answer.code);
  if (request.purpose == Purpose::kInventory || answer.kind == Kind::kNoAntenna) {
    noteInventory();
    reporter_.setAntenna(now_, request.port, answer.kind != Kind::kNoAntenna);
  }
}

void Session::onRefusal(const Request& request, std::uint8_t code) {
  const auto refusal = [&](std::string_view what) {
    return fmt::format("it refused {} (command {:02X}, code {:02X})", what, request.command, code);
  };
  switch (request.purpose) {
    case Purpose::kIdentify:
      trouble_ = refusal("to say what it is");
      return;
    case Purpose::kPower:
      failure_ = refusal(fmt::format("power_dbm = {}", options_.power_dbm.value_or(0)));
      return;
    case Purpose::kSelect:
    case Purpose::kInventory:
      trouble_ = refusal(fmt::format("to read at antenna {}", request.port));
      return reporter_.warn(now_, trouble_);
    case Purpose::kInput:
      return reporter_.warn(now_, refusal("to read its inputs"));
    case Purpose::kOutput:
      return reporter_.drop(now_, "refused_output",
                            refusal(fmt::format("to set output {}", request.port)));
  }
}

void Session::onUnanswered(const Request& request) {
  if (request.purpose == Purpose::kPower) {
    reporter_.warn(now_, "it did not confirm power_dbm");
  } else if (request.purpose == Purpose::kOutput) {
    // The command may have been lost in noise, and a lamp must not stay as it was.
    urgent_.clear();
    if (!outputs_.retry(request.port, kOutputTries)) {
      reporter_.drop(now_, "refused_output",
                     fmt::format("it did not confirm output {}", request.port));
    }
  }
}

void Session::noteInventory() {
  last_inventory_ = now_;
  inventory_in_round_ = true;
  trouble_.clear();
  reporter_.setState(now_, Health::kUp);
}

void Session::sendNext() {
  if (pending_ || failure_) return;
  if (urgent_.empty() && phase_ != Phase::kIdentifying) queueOutput();
  if (!urgent_.empty()) return send(urgent_);
  if (phase_ == Phase::kClosing) {
    failure_ = "closed at our request";
    return;
  }
  if (routine_.empty() && phase_ == Phase::kIdentifying) {
    phase_ = Phase::kSettingUp;
    std::ranges::move(protocol_->setUp(), std::back_inserter(routine_));
  }
  if (routine_.empty()) queueRound();
  if (!routine_.empty()) send(routine_);
}

void Session::queueOutput() {
  while (const auto* output = outputs_.takeNext()) {
    std::ranges::move(protocol_->setOutput(output->port, output->state),
                      std::back_inserter(urgent_));
    if (!urgent_.empty()) return;
    reporter_.drop(now_, "refused_output", fmt::format("it has no output {}", output->port));
  }
}

void Session::queueRound() {
  // Every antenna has been asked since the round began. Its end would vouch for too much: the
  // reader may have stalled in between.
  if (std::exchange(inventory_in_round_, false)) reporter_.report().progress = round_started_;
  phase_ = Phase::kReading;
  if (now_ < round_started_ + options_.interval) return;
  round_started_ = now_;
  for (const std::uint16_t antenna : options_.antennas) {
    std::ranges::move(protocol_->inventory(antenna), std::back_inserter(routine_));
    if (!options_.inputs.empty()) {
      std::ranges::move(protocol_->readInputs(), std::back_inserter(routine_));
    }
  }
}

void Session::send(std::deque<Request>& queue) {
  Request& request = queue.front();
  output_.insert(output_.end(), request.bytes.begin(), request.bytes.end());
  const Duration patience =
      request.purpose == Purpose::kInventory ? kInventoryPatience : kAnswerPatience;
  pending_ = Pending{std::move(request), now_ + patience};
  queue.pop_front();
}

std::string Session::silenceReason() const {
  const std::string span = formatDuration(options_.timeout);
  if (trouble_.empty()) return "no answer to an inventory for " + span;
  return fmt::format("no inventory for {}: {}", span, trouble_);
}

Time Session::deadline() const {
  const Time next = pending_ ? std::min(pending_->settled, pending_->give_up)
                             : round_started_ + options_.interval;
  return std::min({next, finder_.deadline(), last_inventory_ + options_.timeout});
}

Bytes Session::takeOutput() {
  sendNext();
  return std::exchange(output_, {});
}

void Session::setOutput(std::uint16_t port, bool state) {
  outputs_.set(port, state);
  protocol_->noteOutput(port, state);
}

Time Session::yieldsAt() const {
  return last_inventory_ + options_.interval + kInventoryPatience + kAnswerPatience;
}

Duration Session::close() {
  phase_ = Phase::kClosing;
  return outputs_.empty() ? Duration() : kClosePatience;
}

void Session::onClosed(const std::string& cause, Time now) {
  now_ = now;
  finder_.finish();
  takeFrames();
  reporter_.setState(now, Health::kDown, cause);
}

}  // namespace edge::readers::polled
