#include "readers/llrp/emulator/tag_encoder.h"

#include <algorithm>
#include <cmath>

#include "core/text.h"

namespace edge::readers::llrp {
namespace {

constexpr std::size_t kMostReadsInFrame = 1000;

void writeEpc(Writer& out, const Epc& epc) {
  if (epc.bitCount() == kEpc96Bits) {
    out.tv(ParameterType::kEpc96).bytes(epc.bytes());
  } else {
    out.open(ParameterType::kEpcData).u16(static_cast<std::uint16_t>(epc.bitCount()));
    out.bytes(epc.bytes()).end();
  }
}

void writeImpinjFields(Writer& out, const Read& read) {
  if (const auto tid = read.tid.isNull() ? std::nullopt : fromHex(read.tid.text())) {
    const auto words = static_cast<std::uint16_t>(tid->size() / 2);
    out.openImpinj(impinj::kTid).u16(words).bytes(std::span(*tid).first(2 * words)).end();
  }
  if (read.centi_degrees) {
    constexpr std::uint32_t kSteps = impinj::kPhaseStepsPerTurn;
    const std::uint32_t steps =
        (*read.centi_degrees * kSteps + kCentiDegreesPerTurn / 2) / kCentiDegreesPerTurn;
    out.openImpinj(impinj::kPhase).u16(static_cast<std::uint16_t>(steps % kSteps)).end();
  }
  if (read.centi_dbm) {
    out.openImpinj(impinj::kRssi).u16(static_cast<std::uint16_t>(*read.centi_dbm)).end();
  }
}

void writeTag(Writer& out, const Read& read, bool impinj_extensions) {
  out.open(ParameterType::kTagReportData);
  writeEpc(out, read.epc);
  out.tv(ParameterType::kAntennaId).u16(read.antenna);
  if (read.centi_dbm) {
    out.tv(ParameterType::kPeakRssi);
    out.u8(static_cast<std::uint8_t>(std::lround(*read.centi_dbm / 100.0)));
  }
  // A frequency below the band wraps around to one far above it.
  const std::uint32_t channel =
      (read.frequency_khz + kChannelStepKhz / 2 - kFirstChannelKhz) / kChannelStepKhz + 1;
  if (channel <= kEmulatedChannels) {
    out.tv(ParameterType::kChannelIndex).u16(static_cast<std::uint16_t>(channel));
  }
  out.tv(ParameterType::kLastSeenUtc);
  out.u64(static_cast<std::uint64_t>(read.time.time_since_epoch().count()));
  if (read.count > 0) out.tv(ParameterType::kTagSeenCount).u16(read.count);
  if (read.pc) out.tv(ParameterType::kPc).u16(*read.pc);
  if (impinj_extensions) writeImpinjFields(out, read);
  out.end();
}

}  // namespace

Bytes encodeReport(std::span<const Read> reads, bool impinj_extensions) {
  Bytes frames;
  do {
    const std::size_t count = std::min(reads.size(), kMostReadsInFrame);
    Writer body;
    for (const Read& read : reads.first(count)) writeTag(body, read, impinj_extensions);
    appendFrame(frames, MessageType::kReport, 0, body.take());
    reads = reads.subspan(count);
  } while (!reads.empty());
  return frames;
}

}  // namespace edge::readers::llrp
