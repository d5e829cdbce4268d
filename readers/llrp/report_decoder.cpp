#include "readers/llrp/report_decoder.h"

#include <algorithm>

#include "core/text.h"

namespace edge::readers::llrp {
namespace {

Epc decodeEpcData(Cursor body) {
  const std::size_t bit_count = body.u16();
  if (bit_count > Epc::kMostBits) throw Malformed("an EPC has over 512 bits", body.position());
  return bit_count == 0 ? Epc() : Epc::fromBits(body.bytes((bit_count + 7) / 8), bit_count);
}

void decodeVendorField(Cursor body, Read& read) {
  if (body.u32() != impinj::kVendor) return;
  switch (body.u32()) {
    case impinj::kRssi:
      read.centi_dbm = body.s16();
      break;
    case impinj::kPhase: {
      constexpr std::uint32_t kSteps = impinj::kPhaseStepsPerTurn;
      read.centi_degrees = static_cast<std::uint16_t>(
          (body.u16() % kSteps * kCentiDegreesPerTurn + kSteps / 2) / kSteps);
      break;
    }
    case impinj::kTid:
      if (const std::size_t words = body.u16()) {
        read.tid = Value::ofText(toHex(body.bytes(2 * words)));
      }
      break;
    default:
      break;
  }
}

/// What is left of `bytes` from the first thing that looks like a tag report and its EPC.
ByteView fromNextTagReport(ByteView bytes) {
  constexpr std::size_t kBytesToJudge = 6;
  constexpr auto kEpc96Byte = kTopBit | static_cast<std::uint8_t>(ParameterType::kEpc96);
  for (; bytes.size() >= kBytesToJudge; bytes = bytes.subspan(1)) {
    const auto type_at = [&](std::size_t offset) {
      return static_cast<ParameterType>(boost::endian::load_big_u16(&bytes[offset]));
    };
    if (type_at(0) != ParameterType::kTagReportData) continue;
    if (bytes[4] == kEpc96Byte || type_at(4) == ParameterType::kEpcData) return bytes;
  }
  return {};
}

}  // namespace

void ReportDecoder::decode(ByteView body, std::vector<Read>& reads,
                           std::vector<DeviceTime>& stamps) {
  // An older frame's time would be further from the truth than the time of arrival.
  stamp_ = kUnstamped;
  Cursor cursor(body);
  while (!cursor.empty()) {
    const std::uint8_t* const start = cursor.position();
    const std::size_t good_reads = reads.size();
    try {
      const Parameter parameter = cursor.parameter();
      if (parameter.type != ParameterType::kTagReportData) continue;
      decodeTag(parameter.body, reads.emplace_back());
      if (reads.back().epc.empty()) [[unlikely]] {
        reads.pop_back();
        on_damage_({"no_epc", start, "a tag report has no EPC"});
        continue;
      }
      stamps.push_back(stamp_);
    } catch (const Malformed& error) {
      reads.resize(good_reads);
      on_damage_({"bad_tag_report", start, error.what()});
      // The fault may be in its length, so that cannot be trusted to lead to the next.
      const std::uint8_t* const from = std::max(error.where(), start + 1);
      cursor = Cursor(fromNextTagReport({from, body.data() + body.size()}));
    }
  }
}

void ReportDecoder::decodeTag(Cursor fields, Read& read) {
  // The last sighting is better than the first, as it is the nearer to the time of arrival.
  DeviceTime first_seen;
  DeviceTime last_seen;
  while (!fields.empty()) {
    const std::uint8_t* const start = fields.position();
    auto [type, body] = fields.parameter();
    switch (type) {
      case ParameterType::kEpc96:
        read.epc = Epc::fromBits(body.bytes(kEpc96Bits / 8), kEpc96Bits);
        break;
      case ParameterType::kEpcData:
        read.epc = decodeEpcData(body);
        break;
      case ParameterType::kAntennaId:
        antenna_ = body.u16();
        break;
      case ParameterType::kPeakRssi:
        centi_dbm_ = static_cast<std::int16_t>(static_cast<std::int8_t>(body.u8()) * 100);
        break;
      case ParameterType::kChannelIndex:
        channel_ = body.u16();
        break;
      case ParameterType::kTagSeenCount:
        count_ = body.u16();
        break;
      case ParameterType::kPc:
        pc_ = body.u16();
        break;
      case ParameterType::kFirstSeenUtc:
      case ParameterType::kFirstSeenUptime:
        if (first_seen == kUnstamped) first_seen = deviceMicroseconds(body.u64());
        break;
      case ParameterType::kLastSeenUtc:
      case ParameterType::kLastSeenUptime:
        if (last_seen == kUnstamped) last_seen = deviceMicroseconds(body.u64());
        break;
      case ParameterType::kCustom:
        decodeVendorField(body, read);
        break;
      case ParameterType::kTagReportData:
        throw Malformed("a tag report runs into the next", start);
      default:
        break;
    }
  }
  if (first_seen != kUnstamped) stamp_ = first_seen;
  if (last_seen != kUnstamped) stamp_ = last_seen;
  read.reader = reader_;
  read.antenna = antenna_;
  read.count = count_;
  read.pc = pc_;
  if (pc_) read.epc.applyPcWord(*pc_);
  if (!read.centi_dbm) read.centi_dbm = centi_dbm_;
  if (channel_ >= 1 && channel_ <= channels_khz_.size()) {
    read.frequency_khz = channels_khz_[channel_ - 1];
  }
}

}  // namespace edge::readers::llrp
