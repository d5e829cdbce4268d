#include "readers/llrp/requests.h"

#include <fmt/core.h>

#include <algorithm>

namespace edge::readers::llrp::request {
namespace {

/// More than any reader has, and few enough that a false claim does no harm.
constexpr std::uint16_t kMostInputs = 64;

/// The start of a SET_READER_CONFIG that leaves all else as it is.
Writer configChange() {
  Writer writer;
  writer.flag(false);
  return writer;
}

std::vector<std::uint16_t> antennasToUse(const Options& options, const Capabilities& reader) {
  if (!options.antennas.empty()) return options.antennas;
  if (options.powers.empty() || options.powers.contains(kEvery)) return {kEvery};
  // Some antennas have a power of their own, so each must be named.
  std::vector<std::uint16_t> all;
  for (std::uint16_t antenna = 1; antenna <= std::min(reader.antennas, kHighestAntenna);
       ++antenna) {
    all.push_back(antenna);
  }
  return all.empty() ? std::vector{kEvery} : all;
}

/// Left out unless the site asks for something, because readers disagree on its valid values.
void writeTransmitter(Writer& out, const Options& options, const Capabilities& reader,
                      std::uint16_t antenna) {
  auto wanted = options.powers.find(antenna);
  if (wanted == options.powers.end()) wanted = options.powers.find(kEvery);
  const bool has_power = wanted != options.powers.end();
  if (reader.powers.empty() || (!has_power && !options.channel)) return;
  // Never more than was asked for: the site's licence may depend on it.
  auto level = has_power ? reader.powers.upper_bound(wanted->second) : reader.powers.end();
  if (level != reader.powers.begin()) --level;
  out.open(ParameterType::kRfTransmitter);
  out.u16(reader.hop_table).u16(options.channel.value_or(1)).u16(level->second).end();
}

void writeInventoryCommand(Writer& out, const Options& options, bool impinj_extensions) {
  constexpr int kSessionShift = 6;
  constexpr std::uint16_t kDualTarget = 2;
  // Both defaults make a tag answer again and again, which presence and direction depend on.
  const std::uint8_t session = options.session.value_or(impinj_extensions ? 1 : 0);

  out.open(ParameterType::kInventoryCommand).flag(false);
  if (options.mode) out.open(ParameterType::kRfControl).u16(*options.mode).u16(0).end();
  out.open(ParameterType::kSingulationControl);
  out.u8(static_cast<std::uint8_t>(session << kSessionShift)).u16(options.population).u32(0).end();
  if (impinj_extensions && !options.session) {
    out.openImpinj(impinj::kSearchMode).u16(kDualTarget).end();
  }
  out.end();
}

void writeReportSpec(Writer& out, const Options& options, bool impinj_extensions) {
  constexpr std::uint8_t kAfterSoManyTags = 2;
  // The antenna, channel, RSSI, times of first and last sighting, and count.
  constexpr std::uint16_t kFields = 0b0001'1111'1000'0000;
  constexpr std::uint8_t kPcWithoutCrc = 0b0100'0000;

  out.open(ParameterType::kRoReportSpec).u8(kAfterSoManyTags).u16(1);
  out.open(ParameterType::kReportContentSelector).u16(kFields);
  out.open(ParameterType::kEpcMemorySelector).u8(kPcWithoutCrc).end();
  out.end();
  if (impinj_extensions) {
    out.openImpinj(impinj::kContentSelector);
    if (options.tid) out.openImpinj(impinj::kEnableTid).u16(1).end();
    out.openImpinj(impinj::kEnablePhase).u16(1).end();
    out.openImpinj(impinj::kEnableRssi).u16(1).end();
    out.end();
  }
  out.end();
}

}  // namespace

Request getCapabilities() {
  return {MessageType::kGetCapabilities, "tell its capabilities", Writer().u8(0).take()};
}

Request enableImpinjExtensions() {
  return {MessageType::kCustom, "enable Impinj's extensions",
          Writer().u32(impinj::kVendor).u8(impinj::kEnableExtensions).u32(0).take()};
}

Request resetConfig() {
  return {MessageType::kSetConfig, "reset its LLRP settings", Writer().flag(true).take()};
}

Request deleteAccessSpecs() {
  return {MessageType::kDeleteAccessSpec, "delete its AccessSpecs", Writer().u32(kEvery).take()};
}

Request deleteRoSpecs() {
  return {MessageType::kDeleteRoSpec, "delete its ROSpecs", Writer().u32(kEvery).take()};
}

Request setKeepalive(Duration period) {
  Writer out = configChange();
  out.open(ParameterType::kKeepaliveSpec);
  out.u8(kPeriodicKeepalive).u32(static_cast<std::uint32_t>(period / 1ms)).end();
  return {MessageType::kSetConfig, "send keepalives", out.take()};
}

Request enableEvents() {
  Writer out = configChange();
  out.open(ParameterType::kEventNotificationSpec);
  for (const EventKind kind : {EventKind::kGpi, EventKind::kRoSpec, EventKind::kBufferLevel,
                               EventKind::kException, EventKind::kAntenna}) {
    out.open(ParameterType::kEventNotificationState);
    out.u16(static_cast<std::uint16_t>(kind)).flag(true).end();
  }
  return {MessageType::kSetConfig, "tell of inputs, antennas and faults", out.end().take()};
}

Request enableInputs(std::uint16_t count) {
  Writer out = configChange();
  for (std::uint16_t port = 1; port <= std::min(count, kMostInputs); ++port) {
    out.open(ParameterType::kGpiState).u16(port).flag(true).u8(0).end();
  }
  return {MessageType::kSetConfig, "enable its inputs", out.take()};
}

Request getConfig(ConfigPart part) {
  return {MessageType::kGetConfig, "tell its settings",
          Writer().u16(kEvery).u8(static_cast<std::uint8_t>(part)).u16(kEvery).u16(kEvery).take()};
}

Request addRoSpec(const Options& options, const Capabilities& reader, bool impinj_extensions) {
  const std::vector<std::uint16_t> antennas = antennasToUse(options, reader);
  Writer out;
  out.open(ParameterType::kRoSpec).u32(kOurRoSpec).u8(0).u8(0);  // Top priority; disabled.
  // No stop triggers: each stop leaves the radio off for a while, and a truck can pass in it.
  out.open(ParameterType::kRoBoundarySpec);
  out.open(ParameterType::kRoSpecStartTrigger).u8(kNoTrigger).end();
  out.open(ParameterType::kRoSpecStopTrigger).u8(kNoTrigger).u32(0).end();
  out.end();

  out.open(ParameterType::kAiSpec).u16(static_cast<std::uint16_t>(antennas.size()));
  for (const std::uint16_t antenna : antennas) out.u16(antenna);
  out.open(ParameterType::kAiSpecStopTrigger).u8(kNoTrigger).u32(0).end();
  out.open(ParameterType::kInventoryParameterSpec).u16(1).u8(kGen2Protocol);
  for (const std::uint16_t antenna : antennas) {
    out.open(ParameterType::kAntennaConfiguration).u16(antenna);
    writeTransmitter(out, options, reader, antenna);
    writeInventoryCommand(out, options, impinj_extensions);
    out.end();
  }
  out.end().end();

  writeReportSpec(out, options, impinj_extensions);
  return {MessageType::kAddRoSpec, "add the ROSpec", out.end().take()};
}

Request enableRoSpec() {
  return {MessageType::kEnableRoSpec, "enable the ROSpec", Writer().u32(kOurRoSpec).take()};
}

Request startRoSpec() {
  return {MessageType::kStartRoSpec, "start the ROSpec", Writer().u32(kOurRoSpec).take()};
}

Request setOutput(std::uint16_t port, bool state) {
  return {MessageType::kSetConfig, fmt::format("set output {}", port),
          configChange().open(ParameterType::kGpoWriteData).u16(port).flag(state).end().take()};
}

Request closeConnection() { return {MessageType::kCloseConnection, "close the connection", {}}; }

}  // namespace edge::readers::llrp::request
