#include "readers/r2000/protocol.h"

#include <boost/endian/conversion.hpp>
#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <numeric>

namespace edge::readers::r2000 {
namespace {

using polled::Answer;
using polled::Bytes;
using Purpose = polled::Request::Purpose;

constexpr std::uint8_t kHead = 0xA0;

constexpr std::uint8_t kGetInputs = 0x60;
constexpr std::uint8_t kSetOutput = 0x61;
constexpr std::uint8_t kSetTemporaryPower = 0x66;
constexpr std::uint8_t kGetFirmware = 0x72;
constexpr std::uint8_t kSelectAntenna = 0x74;
constexpr std::uint8_t kSetStoredPower = 0x76;
constexpr std::uint8_t kInventory = 0x89;
/// 8A and 8B report tags as 89 does.
constexpr std::uint8_t kLastInventory = 0x8B;
constexpr std::array kOtherCommands{kGetInputs,   kSetOutput,     kSetTemporaryPower,
                                    kGetFirmware, kSelectAntenna, kSetStoredPower};

constexpr std::uint8_t kSuccess = 0x10;
constexpr std::uint8_t kAntennaMissing = 0x22;
constexpr std::uint8_t kNoTag = 0x36;

constexpr std::size_t kHeaderBytes = 4;
constexpr std::size_t kSummaryBytes = 7;
constexpr int kLeastTemporaryDbm = 22;

std::uint8_t sumOf(ByteView bytes) {
  return static_cast<std::uint8_t>(std::accumulate(bytes.begin(), bytes.end(), 0U));
}

bool isInventory(std::uint8_t command) {
  return command >= kInventory && command <= kLastInventory;
}

std::size_t sizeOfFrame(ByteView header) {
  const std::size_t size = header[1] + 2U;
  const bool known = isInventory(header[3]) || std::ranges::count(kOtherCommands, header[3]) > 0;
  // Every answer has data.
  return header[0] == kHead && known && size > kHeaderBytes + 1 ? size : 0;
}

bool addsUpToZero(ByteView frame) { return sumOf(frame) == 0; }

std::uint32_t kilohertzOf(unsigned channel) {
  constexpr unsigned kEuropeanChannels = 7;
  constexpr unsigned kChannels = 60;
  if (channel < kEuropeanChannels) return 865'000 + 500 * channel;
  return channel < kChannels ? 902'000 + 500 * (channel - kEuropeanChannels) : 0;
}

/// `ChannelAndAntenna PC EPC RSSI`. False unless the EPC is as long as the PC says, which catches
/// most of the noise that the short checksum lets through.
bool takeTag(ByteView data, Time now, Reporter& reporter) {
  constexpr std::size_t kBytesAroundEpc = 4;
  constexpr int kRssiOffset = -129;
  if (data.size() < kBytesAroundEpc) return false;
  const std::uint16_t pc = boost::endian::load_big_u16(&data[1]);
  const ByteView epc = data.subspan(3, data.size() - kBytesAroundEpc);
  if (epc.size() != std::size_t{2} * (pc >> 11)) return false;
  const auto antenna = static_cast<std::uint16_t>((data[0] & 3) + 1);
  if (Read* read = polled::addRead(reporter, now, epc, antenna)) {
    read->centi_dbm = static_cast<std::int16_t>((data.back() + kRssiOffset) * 100);
    read->pc = pc;
    read->epc.applyPcWord(pc);
    read->frequency_khz = kilohertzOf(data[0] >> 2);
  }
  return true;
}

Answer answerWithCode(std::uint8_t command, std::uint8_t code) {
  if (code == kSuccess || code == kNoTag) return {Answer::Kind::kDone, command};
  const bool at_antenna = command == kInventory || command == kSelectAntenna;
  if (code == kAntennaMissing && at_antenna) return {Answer::Kind::kNoAntenna, command};
  return {Answer::Kind::kRefused, command, code};
}

}  // namespace

polled::Framing Protocol::framing() const {
  return {kHeaderBytes, sizeOfFrame, addsUpToZero, true};
}

polled::Request Protocol::request(Purpose purpose, std::uint8_t command, const Bytes& data,
                                  std::uint16_t port) const {
  Bytes bytes{kHead, static_cast<std::uint8_t>(3 + data.size()), unit_, command};
  std::ranges::copy(data, std::back_inserter(bytes));
  bytes.push_back(static_cast<std::uint8_t>(-sumOf(bytes)));
  return {purpose, command, std::move(bytes), port};
}

polled::Request Protocol::identify() const { return request(Purpose::kIdentify, kGetFirmware, {}); }

polled::Requests Protocol::setUp() const {
  if (!options_.power_dbm) return {};
  const auto dbm = static_cast<std::uint8_t>(*options_.power_dbm);
  // The temporary setting spares the module's flash, but has only the upper range.
  if (dbm >= kLeastTemporaryDbm) return {request(Purpose::kPower, kSetTemporaryPower, {dbm})};
  return {request(Purpose::kPower, kSetStoredPower, {dbm, dbm, dbm, dbm})};
}

polled::Requests Protocol::inventory(std::uint16_t antenna) const {
  constexpr std::uint8_t kRounds = 1;
  return {
      request(Purpose::kSelect, kSelectAntenna, {static_cast<std::uint8_t>(antenna - 1)}, antenna),
      request(Purpose::kInventory, kInventory, {kRounds}, antenna)};
}

polled::Requests Protocol::readInputs() const { return {request(Purpose::kInput, kGetInputs, {})}; }

polled::Requests Protocol::setOutput(std::uint16_t port, bool state) const {
  if (port != 3 && port != 4) return {};
  return {request(Purpose::kOutput, kSetOutput,
                  {static_cast<std::uint8_t>(port), static_cast<std::uint8_t>(state)}, port)};
}

Answer Protocol::onFrame(ByteView frame, Time now, Reporter& reporter) {
  const std::uint8_t command = frame[3];
  const ByteView data = frame.first(frame.size() - 1).subspan(kHeaderBytes);
  if (data.size() == 1) return answerWithCode(command, data[0]);
  if (isInventory(command)) {
    // A tag's data has an even length, so none is taken for the summary.
    if (data.size() == kSummaryBytes) return {Answer::Kind::kDone, command};
    if (!takeTag(data, now, reporter)) polled::dropTagFrame(reporter, now, frame);
    return {Answer::Kind::kMoreFollows, command};
  }
  if (command == kGetFirmware) facts_ = {{"Firmware", fmt::format("{}.{}", data[0], data[1])}};
  if (command == kGetInputs) {
    for (const std::uint16_t port : options_.inputs) {
      reporter.inputFound(now, port, data[port - 1] != 0);
    }
  }
  return {Answer::Kind::kDone, command};
}

}  // namespace edge::readers::r2000
