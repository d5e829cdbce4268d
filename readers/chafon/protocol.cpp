#include "readers/chafon/protocol.h"

#include <boost/crc.hpp>
#include <boost/endian/conversion.hpp>
#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <bit>

#include "core/text.h"

namespace edge::readers::chafon {
namespace {

using polled::Answer;
using polled::Bytes;
using Purpose = polled::Request::Purpose;

/// Stands in the answer to a command that the reader does not know.
constexpr std::uint8_t kNoCommand = 0x00;
constexpr std::uint8_t kInventory = 0x01;
constexpr std::uint8_t kGetInformation = 0x21;
constexpr std::uint8_t kSetPower = 0x2F;
constexpr std::uint8_t kSetOutputs = 0x46;
constexpr std::uint8_t kGetPins = 0x47;
/// What a reader that is not in answer mode sends unasked.
constexpr std::uint8_t kUnasked = 0xEE;
constexpr std::array kCommands{kNoCommand,  kInventory, kGetInformation, kSetPower,
                               kSetOutputs, kGetPins,   kUnasked};

constexpr std::uint8_t kSuccess = 0x00;
/// Statuses 1 to 4 come with tags: done, out of time, more follows, and memory full.
constexpr std::uint8_t kMoreTagsFollow = 0x03;
constexpr std::uint8_t kTagMemoryFull = 0x04;
constexpr std::uint8_t kAntennaFault = 0xF8;
constexpr std::uint8_t kNoTag = 0xFB;

constexpr std::size_t kAnswerHeadBytes = 4;
constexpr std::size_t kCrcBytes = 2;
constexpr std::size_t kTidBytes = 12;
constexpr std::uint8_t kHasTid = 0x80;
constexpr std::uint16_t kOutputs = 4;

std::uint16_t crcOf(ByteView bytes) {
  return boost::crc<16, 0x1021, 0xFFFF, 0, true, true>(bytes.data(), bytes.size());
}

std::size_t sizeOfAnswer(ByteView header) {
  const std::size_t size = header[0] + 1U;
  // Without a start byte, only the command keeps most noise from passing for an open frame.
  const bool known = std::ranges::count(kCommands, header[2]) > 0;
  return known && size >= kAnswerHeadBytes + kCrcBytes ? size : 0;
}

bool hasRightCrc(ByteView frame) {
  return crcOf(frame.first(frame.size() - kCrcBytes)) ==
         boost::endian::load_little_u16(frame.last(kCrcBytes).data());
}

struct Tag {
  ByteView epc;
  ByteView tid;
  std::optional<std::uint8_t> signal;
};

/// A reader18 sends `Count {Len EPC}`, and a reader288 `Antenna Count {Len EPC Signal}`. Nothing
/// unless the tags fill `data` exactly.
std::optional<std::vector<Tag>> splitTags(ByteView data, Dialect dialect) {
  const std::size_t extra = dialect == Dialect::kReader288 ? 1 : 0;
  if (data.size() <= extra) return std::nullopt;
  std::vector<Tag> tags(data[extra]);
  data = data.subspan(extra + 1);
  for (Tag& tag : tags) {
    if (data.empty()) return std::nullopt;
    const std::size_t size = data[0] & ~kHasTid;
    const std::size_t tid_size = (data[0] & kHasTid) != 0 ? kTidBytes : 0;
    if (size < tid_size || data.size() < 1 + size + extra) return std::nullopt;
    tag.epc = data.subspan(1, size - tid_size);
    tag.tid = data.subspan(1 + tag.epc.size(), tid_size);
    if (extra != 0) tag.signal = data[1 + size];
    data = data.subspan(1 + size + extra);
  }
  if (!data.empty()) return std::nullopt;
  return tags;
}

}  // namespace

polled::Framing Protocol::framing() const { return {3, sizeOfAnswer, hasRightCrc}; }

polled::Request Protocol::request(Purpose purpose, std::uint8_t command, const Bytes& data,
                                  std::uint16_t port) const {
  Bytes bytes{static_cast<std::uint8_t>(2 + data.size() + kCrcBytes), settings_.unit, command};
  std::ranges::copy(data, std::back_inserter(bytes));
  const std::uint16_t crc = crcOf(bytes);
  bytes.push_back(static_cast<std::uint8_t>(crc));
  bytes.push_back(static_cast<std::uint8_t>(crc >> 8));
  return {purpose, command, std::move(bytes), port};
}

polled::Request Protocol::identify() const {
  return request(Purpose::kIdentify, kGetInformation, {});
}

polled::Requests Protocol::setUp() const {
  // The reader keeps its power in flash, which each reconnection should not wear.
  if (!options_.power_dbm || options_.power_dbm == present_dbm_) return {};
  return {request(Purpose::kPower, kSetPower, {static_cast<std::uint8_t>(*options_.power_dbm)})};
}

polled::Requests Protocol::inventory(std::uint16_t antenna) const {
  if (!dialect_) return {identify()};
  if (dialect_ == Dialect::kReader18) return {request(Purpose::kInventory, kInventory, {}, 1)};
  constexpr std::uint8_t kQ = 4;
  constexpr std::uint8_t kEpcBank = 1;
  constexpr std::uint8_t kMostTenthsOfASecond = 10;
  const auto antenna_code = static_cast<std::uint8_t>(0x80 + antenna - 1);
  // Session 0, a mask of no bits at address 0, and target A.
  return {request(Purpose::kInventory, kInventory,
                  {kQ, 0, kEpcBank, 0, 0, 0, 0, antenna_code, kMostTenthsOfASecond}, antenna)};
}

polled::Requests Protocol::readInputs() const { return {request(Purpose::kInput, kGetPins, {})}; }

void Protocol::noteOutput(std::uint16_t port, bool state) {
  if (port < 1 || port > kOutputs) return;
  const unsigned bit = 1U << (port - 1);
  output_bits_ = static_cast<std::uint8_t>(state ? output_bits_ | bit : output_bits_ & ~bit);
}

polled::Requests Protocol::setOutput(std::uint16_t port, bool /*state*/) const {
  if (port < 1 || port > kOutputs) return {};
  return {request(Purpose::kOutput, kSetOutputs, {output_bits_}, port)};
}

Answer Protocol::onFrame(ByteView frame, Time now, Reporter& reporter) {
  const std::uint8_t command = frame[2];
  const std::uint8_t status = frame[3];
  const ByteView data = frame.first(frame.size() - kCrcBytes).subspan(kAnswerHeadBytes);
  if (command == kNoCommand) return {Answer::Kind::kRefused, std::nullopt, status};
  if (command == kUnasked) {
    reporter.drop(now, "bad_tag_report", "it reports tags unasked; set it to answer mode");
    return {};
  }
  if (command == kInventory) {
    if (status == kAntennaFault) return {Answer::Kind::kNoAntenna, command};
    if (status == kNoTag) return {Answer::Kind::kDone, command};
    if (status == kSuccess || status > kTagMemoryFull) {
      return {Answer::Kind::kRefused, command, status};
    }
    if (!data.empty() && !onTags(data, now, reporter)) polled::dropTagFrame(reporter, now, frame);
    if (status == kTagMemoryFull) {
      reporter.drop(now, "reader_overflow", "its memory was full, so it missed tags");
    }
    return {status == kMoreTagsFollow ? Answer::Kind::kMoreFollows : Answer::Kind::kDone, command};
  }
  if (status != kSuccess) return {Answer::Kind::kRefused, command, status};
  if (command == kGetInformation) onInformation(data);
  if (command == kGetPins && !data.empty()) {
    for (const std::uint16_t port : options_.inputs) {
      reporter.inputFound(now, port, (data[0] >> (port - 1) & 1) != 0);
    }
  }
  return {Answer::Kind::kDone, command};
}

/// Firmware (2), type, protocols, highest and lowest channel, power and scan time. A reader288
/// adds its antenna settings.
void Protocol::onInformation(ByteView data) {
  constexpr std::size_t kReader18Bytes = 8;
  if (data.size() < kReader18Bytes) return;
  if (!dialect_) dialect_ = data.size() > kReader18Bytes ? Dialect::kReader288 : Dialect::kReader18;
  present_dbm_ = data[6];
  facts_ = {{"Model", fmt::format("Chafon type {:02X}", data[2])},
            {"Firmware", fmt::format("{}.{}", data[0], data[1])},
            {"Dialect", dialect_ == Dialect::kReader18 ? "reader18" : "reader288"},
            {"Power", fmt::format("{} dBm", options_.power_dbm.value_or(data[6]))}};
  if (dialect_ == Dialect::kReader288 && !settings_.rssi_offset) {
    facts_.push_back({"RSSI", "left out; rssi_offset=0 shows the reader's signal byte"});
  }
}

bool Protocol::onTags(ByteView data, Time now, Reporter& reporter) {
  for (const Dialect dialect : {Dialect::kReader288, Dialect::kReader18}) {
    if (settings_.dialect && settings_.dialect != dialect) continue;
    const auto tags = splitTags(data, dialect);
    if (!tags) continue;
    const bool names_antenna = dialect == Dialect::kReader288 && std::has_single_bit(data[0]);
    const auto antenna =
        static_cast<std::uint16_t>(names_antenna ? std::countr_zero(data[0]) + 1 : 1);
    for (const Tag& tag : *tags) {
      Read* read = polled::addRead(reporter, now, tag.epc, antenna);
      if (read == nullptr) continue;
      if (!tag.tid.empty()) read->tid = Value::ofText(toHex(tag.tid));
      if (tag.signal && settings_.rssi_offset) {
        read->centi_dbm = static_cast<std::int16_t>((*tag.signal + *settings_.rssi_offset) * 100);
      }
    }
    if (!dialect_ && !tags->empty()) dialect_ = dialect;
    return true;
  }
  return false;
}

}  // namespace edge::readers::chafon
