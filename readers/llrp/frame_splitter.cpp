#include "readers/llrp/frame_splitter.h"

#include <fmt/core.h>

#include <algorithm>
#include <memory>
#include <utility>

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
  bool isUsable() const { return isLlrp() && length <= kMostFrameBytes; }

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

/// Whether `bytes` start with a frame that a reader could have sent; nothing when it is too soon to
/// say. A header alone turns up in other data too often, so what follows it must fit as well.
std::optional<bool> startsWithFrame(ByteView bytes) {
  if (bytes.size() < kHeaderBytes) return std::nullopt;
  const FrameHeader header(bytes);
  if (!header.isUsable()) return false;
  if (header.length == kHeaderBytes) {
    return header.type == MessageType::kKeepalive || header.type == MessageType::kReport;
  }
  if (bytes.size() < kHeaderBytes + 2) return std::nullopt;
  return static_cast<ParameterType>(boost::endian::load_big_u16(&bytes[kHeaderBytes])) ==
         firstParameterOf(header.type);
}

/// The size of the TLV parameter that `bytes` start with, or zero if they start with none.
std::size_t tlvSize(ByteView bytes) {
  const std::uint16_t type = boost::endian::load_big_u16(bytes.data());
  const std::size_t size = boost::endian::load_big_u16(&bytes[2]);
  return type >= kFirstTlv && type <= kTypeMask && size >= kTlvHeaderBytes ? size : 0;
}

/// What can be used of a frame that ends too soon: the parameters that are whole, if any are.
std::optional<Frame> salvage(ByteView bytes) {
  if (bytes.size() < kHeaderBytes) return std::nullopt;
  const ByteView body = bytes.subspan(kHeaderBytes);
  std::size_t whole = 0;
  while (whole + kTlvHeaderBytes <= body.size()) {
    const std::size_t size = tlvSize(body.subspan(whole));
    if (size == 0 || size > body.size() - whole) break;
    whole += size;
  }
  if (whole == 0) return std::nullopt;
  const FrameHeader header(bytes);
  return Frame{header.type, header.id, body.first(whole)};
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
      // Only its vendor knows the layout of a custom message.
      const bool suspect = header.type != MessageType::kCustom && !addsUp(header.length);
      if (const auto inner = suspect ? findInnerFrame(header.length) : std::nullopt) {
        on_damage_({"bad_frame", bytes.data(),
                    fmt::format("a frame claims {} bytes, but the next starts after {}",
                                header.length, *inner)});
        pass(*inner);
        if (const auto rest = salvage(bytes.first(*inner))) return rest;
        continue;
      }
      if (header.length <= bytes.size()) {
        pass(header.length);
        return Frame{header.type, header.id, bytes.first(header.length).subspan(kHeaderBytes)};
      }
    }
    if (!finished_ || bytes.empty()) break;
    lose("bad_frame", "the connection ended inside a frame");
    if (const auto rest = salvage(bytes)) {
      start_ = static_cast<std::size_t>(std::to_address(rest->body.end()) - buffer_.data());
      return rest;
    }
  }
  return std::nullopt;
}

void FrameSplitter::pass(std::size_t count) {
  start_ += count;
  open_ = {};
}

void FrameSplitter::lose(const char* reason, std::string what) {
  on_damage_({reason, unread().data(), std::move(what)});
  lost_ = true;
  pass(1);
}

bool FrameSplitter::findFrame() {
  for (; const std::optional<bool> found = startsWithFrame(unread()); ++start_) {
    lost_ = !*found;
    if (*found) return true;
  }
  return false;
}

bool FrameSplitter::addsUp(std::size_t length) {
  const ByteView bytes = unread();
  std::size_t& next = open_.next_parameter;
  while (next < length && next + kTlvHeaderBytes <= bytes.size()) {
    const std::size_t size = tlvSize(bytes.subspan(next));
    if (size == 0 || size > length - next) return false;
    open_.last_parameter = std::exchange(next, next + size);
  }
  return bytes.size() < length + kHeaderBytes || FrameHeader(bytes.subspan(length)).isUsable();
}

std::optional<std::size_t> FrameSplitter::findInnerFrame(std::size_t length) {
  // By chance the lengths can lead a little way into the next frame before they fail.
  constexpr std::size_t kLookBack = 1024;
  const std::size_t earliest = open_.last_parameter - std::min(open_.last_parameter, kLookBack);
  std::size_t& at = open_.searched;
  for (at = std::max(at, earliest); at < length; ++at) {
    const std::optional<bool> found = startsWithFrame(unread().subspan(at));
    if (!found) break;
    if (*found) return at;
  }
  return std::nullopt;
}

}  // namespace edge::readers::llrp
