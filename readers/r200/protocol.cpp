#include "readers/r200/protocol.h"

#include <boost/endian/conversion.hpp>

#include <algorithm>
#include <numeric>

namespace edge::readers::r200 {
namespace {

using polled::Answer;
using polled::Bytes;
using Purpose = polled::Request::Purpose;

struct Marks {
  std::uint8_t head;
  std::uint8_t end;
};
constexpr Marks kR200Marks{0xAA, 0xDD};
constexpr Marks kM100Marks{0xBB, 0x7E};

constexpr std::uint8_t kCommandType = 0;
constexpr std::uint8_t kAnswerType = 1;
constexpr std::uint8_t kNoticeType = 2;

constexpr std::uint8_t kGetInformation = 0x03;
constexpr std::uint8_t kPin = 0x1A;
constexpr std::uint8_t kPollOnce = 0x22;
constexpr std::uint8_t kPollRepeatedly = 0x27;
constexpr std::uint8_t kStopPolling = 0x28;
constexpr std::uint8_t kSetPower = 0xB6;
constexpr std::uint8_t kFailure = 0xFF;
constexpr std::uint8_t kNoTag = 0x15;

constexpr std::uint8_t kSetPinDirection = 0;
constexpr std::uint8_t kSetPinLevel = 1;
constexpr std::uint8_t kGetPinLevel = 2;

constexpr std::size_t kHeaderBytes = 5;
constexpr std::size_t kTrailerBytes = 2;
/// Nothing that we ask for comes near it.
constexpr std::size_t kLongestPayload = 255;

std::uint8_t sumOf(ByteView bytes) {
  return static_cast<std::uint8_t>(std::accumulate(bytes.begin(), bytes.end(), 0U));
}

std::size_t sizeOfFrame(ByteView header) {
  if (header[0] != kR200Marks.head && header[0] != kM100Marks.head) return 0;
  if (header[1] != kAnswerType && header[1] != kNoticeType) return 0;
  const std::size_t payload = boost::endian::load_big_u16(&header[3]);
  return payload <= kLongestPayload ? kHeaderBytes + payload + kTrailerBytes : 0;
}

bool hasRightTrailer(ByteView frame) {
  const Marks marks = frame[0] == kR200Marks.head ? kR200Marks : kM100Marks;
  return frame.back() == marks.end &&
         sumOf(frame.first(frame.size() - kTrailerBytes).subspan(1)) == frame[frame.size() - 2];
}

/// `RSSI PC EPC CRC`. False if it is too short for that.
bool takeTag(ByteView payload, Time now, Reporter& reporter) {
  constexpr std::size_t kBytesAroundEpc = 5;
  if (payload.size() < kBytesAroundEpc) return false;
  const ByteView epc = payload.subspan(3, payload.size() - kBytesAroundEpc);
  if (Read* read = polled::addRead(reporter, now, epc, 1)) {
    read->centi_dbm = static_cast<std::int16_t>(static_cast<std::int8_t>(payload[0]) * 100);
    read->pc = boost::endian::load_big_u16(&payload[1]);
    read->epc.applyPcWord(*read->pc);
  }
  return true;
}

std::string printable(ByteView bytes) {
  std::string text;
  for (const std::uint8_t byte : bytes) {
    if (byte != 0) text += byte >= ' ' && byte <= '~' ? static_cast<char>(byte) : '?';
  }
  return text;
}

}  // namespace

polled::Framing Protocol::framing() const { return {kHeaderBytes, sizeOfFrame, hasRightTrailer}; }

polled::Request Protocol::request(Purpose purpose, std::uint8_t command, const Bytes& payload,
                                  std::uint16_t port) const {
  Bytes body{kCommandType, command, 0, static_cast<std::uint8_t>(payload.size())};
  std::ranges::copy(payload, std::back_inserter(body));
  body.push_back(sumOf(body));

  Bytes bytes;
  const auto wrap = [&](Marks marks) {
    bytes.push_back(marks.head);
    std::ranges::copy(body, std::back_inserter(bytes));
    bytes.push_back(marks.end);
  };
  if (dialect_ != Dialect::kM100) wrap(kR200Marks);
  if (dialect_ != Dialect::kR200) wrap(kM100Marks);
  return {purpose, command, std::move(bytes), port};
}

polled::Request Protocol::identify() const {
  return request(Purpose::kIdentify, kGetInformation, {0});
}

polled::Requests Protocol::setUp() const {
  // Another program may have left it polling.
  polled::Requests requests{request(Purpose::kIdentify, kStopPolling, {}),
                            request(Purpose::kIdentify, kGetInformation, {1})};
  if (options_.power_dbm) {
    Bytes centi_dbm(2);
    boost::endian::store_big_u16(centi_dbm.data(),
                                 static_cast<std::uint16_t>(*options_.power_dbm * 100));
    requests.push_back(request(Purpose::kPower, kSetPower, centi_dbm));
  }
  for (const std::uint16_t pin : options_.inputs) {
    requests.push_back(
        request(Purpose::kInput, kPin, {kSetPinDirection, static_cast<std::uint8_t>(pin), 0}));
  }
  return requests;
}

polled::Requests Protocol::inventory(std::uint16_t antenna) const {
  return {request(Purpose::kInventory, kPollOnce, {}, antenna)};
}

polled::Requests Protocol::readInputs() const {
  polled::Requests requests;
  for (const std::uint16_t pin : options_.inputs) {
    requests.push_back(
        request(Purpose::kInput, kPin, {kGetPinLevel, static_cast<std::uint8_t>(pin), 0}));
  }
  return requests;
}

polled::Requests Protocol::setOutput(std::uint16_t port, bool state) const {
  if (port < 1 || port > kPins || std::ranges::count(options_.inputs, port) > 0) return {};
  const auto pin = static_cast<std::uint8_t>(port);
  return {
      request(Purpose::kOutput, kPin, {kSetPinDirection, pin, 1}, port),
      request(Purpose::kOutput, kPin, {kSetPinLevel, pin, static_cast<std::uint8_t>(state)}, port)};
}

Answer Protocol::onFrame(ByteView frame, Time now, Reporter& reporter) {
  if (!dialect_) dialect_ = frame[0] == kR200Marks.head ? Dialect::kR200 : Dialect::kM100;
  const std::uint8_t command = frame[2];
  const ByteView payload = frame.first(frame.size() - kTrailerBytes).subspan(kHeaderBytes);
  if (frame[1] == kNoticeType) {
    if (command != kPollOnce && command != kPollRepeatedly) return {};
    if (!takeTag(payload, now, reporter)) polled::dropTagFrame(reporter, now, frame);
    // Only a poll that finds nothing has an end.
    return {Answer::Kind::kPerhapsLast, kPollOnce};
  }
  if (payload.empty()) return {Answer::Kind::kDone, command};
  switch (command) {
    case kFailure:
      if (payload[0] == kNoTag) return {Answer::Kind::kDone, kPollOnce};
      return {Answer::Kind::kRefused, std::nullopt, payload[0]};
    case kGetInformation:
      if (payload[0] < information_.size()) {
        information_.at(payload[0]) = printable(payload.subspan(1));
      }
      return {Answer::Kind::kDone, command};
    case kPin:
      return onPin(payload, now, reporter);
    default:
      return {payload[0] == 0 ? Answer::Kind::kDone : Answer::Kind::kRefused, command, payload[0]};
  }
}

/// `Operation Pin Result`, where the result is a level, or 1 for success.
Answer Protocol::onPin(ByteView payload, Time now, Reporter& reporter) const {
  if (payload.size() < 3) return {};
  if (payload[0] != kGetPinLevel) {
    return {payload[2] != 0 ? Answer::Kind::kDone : Answer::Kind::kRefused, kPin};
  }
  if (std::ranges::count(options_.inputs, payload[1]) > 0) {
    reporter.inputFound(now, payload[1], payload[2] != 0);
  }
  return {Answer::Kind::kDone, kPin};
}

std::vector<Fact> Protocol::describe() const {
  std::vector<Fact> facts;
  if (!information_[0].empty()) facts.push_back({"Model", information_[0]});
  if (!information_[1].empty()) facts.push_back({"Firmware", information_[1]});
  if (dialect_) facts.push_back({"Dialect", dialect_ == Dialect::kR200 ? "r200" : "m100"});
  return facts;
}

}  // namespace edge::readers::r200
