#include "readers/llrp/emulator/reader_session.h"

#include <algorithm>

#include "readers/llrp/emulator/tag_encoder.h"

namespace edge::readers::llrp {
namespace {

constexpr std::uint16_t kFieldErrorStatus = 101;
constexpr std::uint16_t kUnsupportedMessageStatus = 109;

void writeStatus(Writer& out, const char* fault, std::uint16_t code = kFieldErrorStatus) {
  out.open(ParameterType::kStatus).u16(fault ? code : 0).text(fault ? fault : "").end();
}

Bytes notificationFrame(Time time, ParameterType event, const Bytes& fields) {
  Writer body;
  body.open(ParameterType::kNotificationData).open(ParameterType::kUtcTimestamp);
  body.u64(static_cast<std::uint64_t>(time.time_since_epoch().count())).end();
  body.open(event).bytes(fields).end().end();
  Bytes frame;
  appendFrame(frame, MessageType::kNotification, 0, body.take());
  return frame;
}

void writeGeneralCapabilities(Writer& out, std::uint16_t antennas) {
  constexpr std::uint16_t kHasUtcClock = 0x4000;
  constexpr std::uint32_t kSpeedwayR420 = 2001002;
  out.open(ParameterType::kGeneralCapabilities).u16(antennas).u16(kHasUtcClock);
  out.u32(impinj::kVendor).u32(kSpeedwayR420).text("emulated");
  out.open(ParameterType::kReceiveSensitivityEntry).u16(1).u16(0).end();
  out.open(ParameterType::kGpioCapabilities);
  out.u16(ReaderSession::kInputs).u16(ReaderSession::kOutputs).end();
  for (std::uint16_t antenna = 1; antenna <= antennas; ++antenna) {
    out.open(ParameterType::kAntennaAirProtocol).u16(antenna).u16(1).u8(kGen2Protocol).end();
  }
  out.end();
}

void writeRegulatoryCapabilities(Writer& out) {
  constexpr std::uint16_t kUnitedStates = 840;
  constexpr std::uint16_t kFccPart15 = 1;
  out.open(ParameterType::kRegulatoryCapabilities).u16(kUnitedStates).u16(kFccPart15);
  out.open(ParameterType::kUhfBandCapabilities);
  std::uint16_t index = 0;
  for (std::uint16_t centi_dbm = 1000; centi_dbm <= 3000; centi_dbm += 25) {
    out.open(ParameterType::kPowerEntry).u16(++index).u16(centi_dbm).end();
  }
  out.open(ParameterType::kFrequencyInformation).flag(true);
  out.open(ParameterType::kHopTable).u8(1).u8(0).u16(kEmulatedChannels);
  for (std::uint32_t i = 0; i < kEmulatedChannels; ++i) {
    out.u32(kFirstChannelKhz + i * kChannelStepKhz);
  }
  out.end().end().end().end();
}

/// The body of the first parameter of `type`.
std::optional<Cursor> findParameter(Cursor parameters, ParameterType type) {
  while (!parameters.empty()) {
    const Parameter parameter = parameters.parameter();
    if (parameter.type == type) return parameter.body;
  }
  return std::nullopt;
}

}  // namespace

Bytes ReaderSession::attemptFrame(Attempt attempt, Time now) {
  return notificationFrame(now, ParameterType::kConnectionAttemptEvent,
                           Writer().u16(static_cast<std::uint16_t>(attempt)).take());
}

void ReaderSession::onConnected(Time now) {
  connected_ = true;
  extensions_ = false;
  splitter_.emplace([](const Damage&) {});
  next_keepalive_ = keepalive_ > 0s ? now + keepalive_ : kNever;
  output_ = attemptFrame(Attempt::kAccepted, now);
}

void ReaderSession::onOtherClient(Time now) {
  const Bytes frame = attemptFrame(Attempt::kAnotherClientTried, now);
  output_.insert(output_.end(), frame.begin(), frame.end());
}

void ReaderSession::receive(ByteView bytes, Time now) {
  splitter_->add(bytes);
  while (const std::optional<Frame> request = splitter_->next()) {
    try {
      onRequest(*request, now);
    } catch (const Malformed& error) {
      Writer answer;
      writeStatus(answer, error.what());
      appendFrame(output_, MessageType::kError, request->id, answer.take());
    }
  }
  if (now >= next_keepalive_) {
    appendFrame(output_, MessageType::kKeepalive, 0);
    next_keepalive_ = now + keepalive_;
  }
}

void ReaderSession::onRequest(const Frame& request, Time now) {
  Cursor body(request.body);
  Writer answer;
  MessageType answer_type = answerTo(request.type);
  switch (request.type) {
    case MessageType::kKeepaliveAck:
    case MessageType::kEnableEventsAndReports:
      return;
    case MessageType::kGetCapabilities:
      writeStatus(answer, nullptr);
      writeGeneralCapabilities(answer, antennas_);
      writeRegulatoryCapabilities(answer);
      break;
    case MessageType::kGetConfig:
      writeStatus(answer, nullptr);
      writeConfig(answer, body);
      break;
    case MessageType::kSetConfig:
      writeStatus(answer, setConfig(body, now));
      break;
    case MessageType::kAddRoSpec:
      writeStatus(answer, addRoSpec(body));
      break;
    case MessageType::kDeleteRoSpec:
    case MessageType::kStartRoSpec:
    case MessageType::kStopRoSpec:
    case MessageType::kEnableRoSpec:
    case MessageType::kDisableRoSpec:
      writeStatus(answer, commandRoSpec(request.type, body.u32()));
      break;
    case MessageType::kCloseConnection:
      connected_ = false;
      [[fallthrough]];
    case MessageType::kDeleteAccessSpec:
      writeStatus(answer, nullptr);
      break;
    case MessageType::kCustom:
      if (body.u32() == impinj::kVendor && body.u8() == impinj::kEnableExtensions) {
        extensions_ = true;
        writeStatus(answer.u32(impinj::kVendor).u8(impinj::kEnableExtensionsResponse), nullptr);
        break;
      }
      [[fallthrough]];
    default:
      answer_type = MessageType::kError;
      writeStatus(answer, "unsupported message", kUnsupportedMessageStatus);
  }
  appendFrame(output_, answer_type, request.id, answer.take());
}

void ReaderSession::writeConfig(Writer& out, Cursor request) const {
  request.skip(2);  // The antenna: all are told.
  const auto wanted = static_cast<ConfigPart>(request.u8());
  const auto wants = [&](ConfigPart part) { return wanted == part || wanted == ConfigPart::kAll; };
  if (wants(ConfigPart::kAntennaProperties)) {
    for (std::uint16_t antenna = 1; antenna <= antennas_; ++antenna) {
      out.open(ParameterType::kAntennaProperties).flag(true).u16(antenna).u16(0).end();
    }
  }
  if (wants(ConfigPart::kKeepaliveSpec)) {
    out.open(ParameterType::kKeepaliveSpec).u8(keepalive_ > 0s ? kPeriodicKeepalive : kNoTrigger);
    out.u32(static_cast<std::uint32_t>(keepalive_ / 1ms)).end();
  }
  if (wants(ConfigPart::kGpiStates)) {
    for (std::uint16_t port = 1; port <= kInputs; ++port) {
      const bool high = inputs_.contains(port) && inputs_.at(port);
      out.open(ParameterType::kGpiState).u16(port).flag(true).u8(high ? 1 : 0).end();
    }
  }
}

const char* ReaderSession::setConfig(Cursor body, Time now) {
  if (body.flag()) {
    rospec_.reset();
    outputs_.clear();
    keepalive_ = {};
    next_keepalive_ = kNever;
  }
  while (!body.empty()) {
    auto [type, fields] = body.parameter();
    if (type == ParameterType::kKeepaliveSpec) {
      keepalive_ = fields.u8() == kPeriodicKeepalive ? fields.u32() * 1ms : 0ms;
      next_keepalive_ = keepalive_ > 0s ? now + keepalive_ : kNever;
    } else if (type == ParameterType::kGpoWriteData) {
      const std::uint16_t port = fields.u16();
      if (port < 1 || port > kOutputs) return "no such GPO port";
      outputs_[port] = fields.flag();
    }
  }
  return nullptr;
}

const char* ReaderSession::addRoSpec(Cursor body) {
  constexpr std::uint8_t kImmediateTrigger = 1;
  if (rospec_) return "there is room for one ROSpec only";
  Cursor fields = body.parameter().body;
  RoSpec added{.id = fields.u32()};
  fields.skip(2);  // Its priority and state.

  const auto boundary = findParameter(fields, ParameterType::kRoBoundarySpec);
  auto inventory = findParameter(fields, ParameterType::kAiSpec);
  if (added.id == kEvery || !boundary || !inventory) return "incomplete ROSpec";
  auto trigger = findParameter(*boundary, ParameterType::kRoSpecStartTrigger);
  added.starts_when_enabled = trigger && trigger->u8() == kImmediateTrigger;
  for (int left = inventory->u16(); left > 0; --left) {
    if (added.antennas.emplace_back(inventory->u16()) > antennas_) return "no such antenna";
  }
  if (auto reporting = findParameter(fields, ParameterType::kRoReportSpec)) {
    reporting->skip(3);  // Its trigger.
    added.has_impinj_fields = findParameter(*reporting, ParameterType::kCustom).has_value();
  }
  if (added.has_impinj_fields && !extensions_) return "extensions are not enabled";
  rospec_ = std::move(added);
  return nullptr;
}

const char* ReaderSession::commandRoSpec(MessageType command, std::uint32_t id) {
  if (id != kEvery && (!rospec_ || rospec_->id != id)) return "no such ROSpec";
  if (!rospec_) return nullptr;
  switch (command) {
    case MessageType::kEnableRoSpec:
      rospec_->enabled = true;
      rospec_->active = rospec_->active || rospec_->starts_when_enabled;
      break;
    case MessageType::kStartRoSpec:
      if (!rospec_->enabled) return "the ROSpec is disabled";
      rospec_->active = true;
      break;
    case MessageType::kDisableRoSpec:
      rospec_->enabled = false;
      [[fallthrough]];
    case MessageType::kStopRoSpec:
      rospec_->active = false;
      break;
    default:
      rospec_.reset();
  }
  return nullptr;
}

void ReaderSession::send(std::span<const Read> reads) {
  if (!isReading()) return;
  const std::vector<std::uint16_t>& used = rospec_->antennas;
  std::vector<Read> heard;
  if (std::ranges::count(used, kEvery) == 0) {
    std::ranges::copy_if(reads, std::back_inserter(heard), [&](const Read& read) {
      return std::ranges::count(used, read.antenna) > 0;
    });
    reads = heard;
  }
  if (reads.empty()) return;
  const Bytes frames = encodeReport(reads, rospec_->has_impinj_fields);
  output_.insert(output_.end(), frames.begin(), frames.end());
}

void ReaderSession::setInput(Time time, std::uint16_t port, bool state) {
  if (std::exchange(inputs_[port], state) == state || !connected_) return;
  const Bytes frame =
      notificationFrame(time, ParameterType::kGpiEvent, Writer().u16(port).flag(state).take());
  output_.insert(output_.end(), frame.begin(), frame.end());
}

}  // namespace edge::readers::llrp
