#include "readers/llrp/frame_splitter.h"

#include <fmt/core.h>

#include "core/text.h"

namespace edge::readers::llrp {
namespace {

struct FrameHeader {
  explicit FrameHeader(ByteView bytes)
      : version(boost::endian::load_big_u16(bytes.data()) >> kTypeBits),
        type(static_cast<MessageType>(boost::endian::load_big_u16(bytes.data()) & kTypeMask)),
        length(boost::endian::load_big_u32(&bytes[2])),
        id(boost::endian::load_big_u32(&bytes[6])) {}

  bool isLlrp() const {
    return (version == kVersion101 || version == kVersion11) && length >= kHeaderBytes;
  }

  int version;
  MessageType type;
  std::uint32_t length;
  std::uint32_t id;
};

/// The parameter that the body of a reader's message starts with.
ParameterType firstParameterOf(MessageType type) {
  if (type == MessageType::kReport) return ParameterType::kTagReportData;
  if (type == MessageType::kNotification) return ParameterType::kNotificationData;
  return ParameterType::kStatus;
}

}  // namespace

void FrameSplitter::add(ByteView bytes) {
  buffer_.erase(buffer_.begin(), buffer_.begin() + static_cast<std::ptrdiff_t>(start_));
  discarded_ += start_;
  start_ = 0;
  buffer_.insert(buffer_.end(), bytes.begin(), bytes.end());
}

std::optional<Frame> FrameSplitter::next() {
  while (!lost_ || findFrame()) {
    const ByteView bytes = unread();
    if (bytes.size() >= kHeaderBytes) {
      const FrameHeader header(bytes);
      if (!header.isLlrp()) {
        lose("bad_frame", fmt::format("{} is no LLRP header", toHex(bytes.first(kHeaderBytes))));
        continue;
      }
      if (header.length > kMostFrameBytes) {
        lose("oversized_frame", fmt::format("a frame of {} bytes is over the limit of {}",
                                            header.length, kMostFrameBytes));
        continue;
      }
      if (header.length <= bytes.size()) {
        start_ += header.length;
        return Frame{header.type, header.id, bytes.first(header.length).subspan(kHeaderBytes)};
      }
    }
    if (!finished_ || bytes.empty()) break;
    lose("bad_frame", "the connection ended inside a frame");
  }
  return std::nullopt;
}

void FrameSplitter::lose(const char* reason, std::string what) {
  on_damage_({reason, unread().data(), std::move(what)});
  lost_ = true;
  ++start_;
}

bool FrameSplitter::findFrame() {
  // A header alone turns up in other data too often, so what follows it must fit as well.
  for (; unread().size() >= kHeaderBytes; ++start_) {
    const ByteView bytes = unread();
    const FrameHeader header(bytes);
    if (!header.isLlrp() || header.length > kMostFrameBytes) continue;
    if (header.length == kHeaderBytes) {
      lost_ = header.type != MessageType::kKeepalive && header.type != MessageType::kReport;
    } else {
      if (bytes.size() < kHeaderBytes + 2) return false;
      lost_ = static_cast<ParameterType>(boost::endian::load_big_u16(&bytes[kHeaderBytes])) !=
              firstParameterOf(header.type);
    }
    if (!lost_) return true;
  }
  return false;
}

}  // namespace edge::readers::llrp
