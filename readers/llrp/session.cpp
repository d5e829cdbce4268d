#include "readers/llrp/session.h"

#include <fmt/core.h>

#include <algorithm>

#include "core/overloaded.h"

namespace edge::readers::llrp {
namespace {

/// A quiet door is normal, but a reader that has read nothing since it connected may be set up
/// wrongly.
constexpr Duration kQuietAfterConnecting = 1min;
/// A tag report of the usual size, for reserving room.
constexpr std::size_t kUsualTagBytes = 40;
constexpr std::size_t kOpeningBytes = 16;
/// How long a stop waits for the reader to say goodbye.
constexpr Duration kCloseTimeout = 300ms;

/// A TLS handshake or alert record.
bool looksLikeTls(const Bytes& opening) {
  return opening.size() >= 2 && (opening[0] == 0x15 || opening[0] == 0x16) && opening[1] == 0x03;
}

}  // namespace

bool beginsWithGreeting(ByteView opening) {
  FrameSplitter splitter([](const Damage&) {});
  splitter.add(opening);
  const std::optional<Frame> first = splitter.next();
  return first && first->type == MessageType::kNotification;
}

Session::Session(const Options& options, Reporter& reporter, Time connected)
    : options_(options),
      reporter_(reporter),
      setup_(options, exchange_, reporter, connected),
      splitter_([this](const Damage& damage) { onDamage(damage); }),
      decoder_(reporter.report().reader, options.antennas.size() == 1 ? options.antennas[0] : 0,
               [this](const Damage& damage) { onDamage(damage); }),
      progress_(options.keepalive, connected),
      now_(connected),
      last_heard_(connected),
      no_reads_warning_(connected + kQuietAfterConnecting) {}

void Session::receive(ByteView bytes, Time now) {
  now_ = now;
  if (opening_.size() < kOpeningBytes) {
    const ByteView more = bytes.first(std::min(bytes.size(), kOpeningBytes - opening_.size()));
    opening_.insert(opening_.end(), more.begin(), more.end());
    if (looksLikeTls(opening_)) {
      failure_ = "it speaks TLS; set tls = true";
      return;
    }
  }
  if (!bytes.empty()) {
    reporter_.report().reads.reserve(bytes.size() / kUsualTagBytes);
    splitter_.add(bytes);
    takeFrames();
  }
  if (failure_) return;
  setup_.advanceTo(now);
  watchSilence();
}

void Session::takeFrames() {
  bool heard = false;
  while (const std::optional<Frame> frame = splitter_.next()) {
    heard = true;
    try {
      onFrame(*frame);
    } catch (const Malformed& error) {
      onDamage({"bad_frame", frame->body.data() - kHeaderBytes,
                fmt::format("in a message of type {}, {}", static_cast<int>(frame->type),
                            error.what())});
    }
    if (!failure_) setup_.onGreeting(now_);
  }
  if (!heard) return;
  heard_frame_ = true;
  last_heard_ = now_;
  publish();
}

void Session::onFrame(const Frame& frame) {
  switch (frame.type) {
    case MessageType::kReport:
      return decoder_.decode(frame.body, reporter_.report().reads, stamps_);
    case MessageType::kNotification:
      return onNotification(decodeNotification(frame.body));
    case MessageType::kKeepalive:
      had_keepalive_ = true;
      return exchange_.acknowledge(frame);
    case MessageType::kGetCapabilitiesResponse:
      if (decodeRefusal(frame)) break;
      setup_.onCapabilities(Capabilities::decode(frame.body), now_);
      decoder_.setChannels(setup_.capabilities()->channels_khz);
      break;
    case MessageType::kGetConfigResponse: {
      const PortStates states = decodePortStates(frame.body);
      for (const AntennaNotice& antenna : states.antennas) onAntenna(antenna);
      for (const auto& [port, state] : states.inputs) reporter_.inputFound(now_, port, state);
      break;
    }
    default:
      break;
  }
  exchange_.onAnswer(frame, now_);
}

void Session::onNotification(const Notification& notification) {
  clock_.learn(notification.stamp, now_, progress_.value());
  for (const Notice& notice : notification.notices) {
    std::visit(Overloaded{
                   [&](Attempt attempt) { onAttempt(attempt); },
                   [&](const InputNotice& it) { inputs_.push_back({notification.stamp, it}); },
                   [&](const AntennaNotice& it) { onAntenna(it); },
                   [&](const RoSpecNotice& it) {
                     if (it.id == kOurRoSpec) setup_.onRoSpecEvent(it.started, now_);
                   },
                   [&](CloseNotice) { announced_close_ = true; },
                   [&](OverflowNotice) {
                     reporter_.drop(now_, "reader_overflow", "its buffer overflowed, losing reads");
                   },
                   [&](const FaultNotice& it) { reporter_.warn(now_, it.text); },
               },
               notice);
  }
}

void Session::onAttempt(Attempt attempt) {
  if (attempt == Attempt::kAnotherClientTried) {
    reporter_.warn(now_, "another client tried to connect to it");
  } else if (attempt != Attempt::kAccepted && !setup_.hasBegun()) {
    failure_ = attempt < Attempt::kFailed ? "it is in use by another client"
                                          : "it refused the connection, without saying why";
  }
}

void Session::onAntenna(const AntennaNotice& notice) {
  if (notice.antenna == kEvery || !options_.usesAntenna(notice.antenna)) return;
  reporter_.setAntenna(now_, notice.antenna, notice.connected);
}

void Session::onDamage(const Damage& damage) {
  reporter_.drop(now_, damage.reason,
                 fmt::format("dropped at byte {} of the connection: {}",
                             splitter_.offsetOf(damage.where), damage.what));
}

void Session::publish() {
  Report& report = reporter_.report();
  const Time progress_before = progress_.value();
  progress_.heard(now_);
  if (!report.reads.empty()) {
    progress_.reads(clock_.place(report.reads, stamps_, now_, progress_before));
    stamps_.clear();
    no_reads_warning_ = kNever;
    if (!reporter_.isUp()) {
      reporter_.setState(std::ranges::min(report.reads, {}, &Read::time).time, Health::kUp);
    }
    reporter_.creditAntennas();
  }
  for (const auto& [stamp, input] : inputs_) {
    reporter_.inputChanged(clock_.timeOf(stamp, now_, progress_before), input.port, input.state);
  }
  inputs_.clear();
  if (std::exchange(had_keepalive_, false)) progress_.keepalive();
  if (const auto asked = std::exchange(answered_ping_, std::nullopt)) progress_.answer(*asked);
  // A reader that is down may well send keepalives, but it is not listening for tags.
  if (!reporter_.isDown()) report.progress = progress_.value();
}

Time Session::nextPing() const {
  if (!heard_frame_ || !setup_.acceptsOutputs()) return kNever;
  // While one is unanswered, others would only pile up behind it.
  if (last_ping_ > last_heard_) return last_ping_ + options_.timeout / 2;
  return last_heard_ + options_.keepalive * 3 / 2;
}

void Session::watchSilence() {
  if (now_ >= last_heard_ + options_.timeout) {
    failure_ = fmt::format("silent for {}", formatDuration(options_.timeout));
  } else if (now_ >= nextPing()) {
    last_ping_ = now_;
    // A refusal shows life as well as any other answer.
    exchange_.ask(request::getConfig(ConfigPart::kKeepaliveSpec),
                  [this, asked = now_](const auto&, Time) { answered_ping_ = asked; });
  }
  if (now_ >= no_reads_warning_) {
    no_reads_warning_ = kNever;
    if (!reporter_.isDown()) reporter_.setState(now_, Reporter::kWarning, "connected, no reads");
  }
}

Time Session::deadline() const {
  return std::min(
      {setup_.deadline(), last_heard_ + options_.timeout, nextPing(), no_reads_warning_});
}

Time Session::yieldsAt() const { return last_heard_ + 2s + 3 * options_.keepalive; }

void Session::setOutput(std::uint16_t port, bool state) {
  exchange_.ask(request::setOutput(port, state), [this](const auto& refusal, Time now) {
    if (refusal) reporter_.drop(now, "refused_output", *refusal);
  });
}

void Session::onClosed(const std::string& cause, Time now) {
  now_ = now;
  splitter_.finish();
  takeFrames();
  std::string reason = announced_close_ && !failure_ ? "it ended the connection" : cause;
  if (!heard_frame_ && !looksLikeTls(opening_)) {
    reason += opening_.empty()
                  ? "; it sent no greeting, so it may not be in LLRP mode, or may expect TLS"
                  : "; it is no LLRP reader: it began with " +
                        quote(std::string(opening_.begin(), opening_.end()));
  }
  reporter_.setState(now, Health::kDown, reason);
}

Duration Session::close() {
  if (!setup_.hasBegun()) return kCloseTimeout;
  exchange_.ask(request::deleteRoSpecs());
  exchange_.ask(request::closeConnection(),
                [this](const auto&, Time) { failure_ = "closed at our request"; });
  setup_.cancel();
  return kCloseTimeout;
}

std::vector<Fact> Session::describe() const {
  return setup_.capabilities() ? setup_.capabilities()->describe() : std::vector<Fact>();
}

}  // namespace edge::readers::llrp
