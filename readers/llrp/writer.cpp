#include "readers/llrp/writer.h"

namespace edge::readers::llrp {

Writer& Writer::bytes(std::span<const std::uint8_t> value) {
  bytes_.insert(bytes_.end(), value.begin(), value.end());
  return *this;
}

Writer& Writer::text(std::string_view value) {
  u16(static_cast<std::uint16_t>(value.size()));
  return bytes({reinterpret_cast<const std::uint8_t*>(value.data()), value.size()});
}

Writer& Writer::open(ParameterType type) {
  open_at_.push_back(bytes_.size());
  return u16(static_cast<std::uint16_t>(type)).u16(0);
}

Writer& Writer::openImpinj(std::uint32_t subtype) {
  return open(ParameterType::kCustom).u32(impinj::kVendor).u32(subtype);
}

Writer& Writer::end() {
  const std::size_t start = open_at_.back();
  open_at_.pop_back();
  boost::endian::store_big_u16(&bytes_[start + 2],
                               static_cast<std::uint16_t>(bytes_.size() - start));
  return *this;
}

void appendFrame(Bytes& out, MessageType type, std::uint32_t id,
                 std::span<const std::uint8_t> body) {
  const std::size_t start = out.size();
  out.resize(start + kHeaderBytes);
  boost::endian::store_big_u16(&out[start],
                               kVersion101 << kTypeBits | static_cast<std::uint16_t>(type));
  boost::endian::store_big_u32(&out[start + 2],
                               static_cast<std::uint32_t>(kHeaderBytes + body.size()));
  boost::endian::store_big_u32(&out[start + 6], id);
  out.insert(out.end(), body.begin(), body.end());
}

}  // namespace edge::readers::llrp
