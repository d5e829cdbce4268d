#include "core/archive.h"

#include <cstring>

#include "core/error.h"

namespace edge {
namespace {

constexpr int kDeepestArchivedValue = 256;
/// In the place of a count of bits, for an EPC that was written in a form that leaves them open,
/// or that its bits alone do not tell.
constexpr std::uint64_t kEpcAsText = Epc::kMostBits + 1;
constexpr std::uint64_t kNoEpc = Epc::kMostBits + 2;

}  // namespace

std::string_view ArchiveWriter::closeSection(std::size_t start) {
  const std::size_t size = bytes_.size() - start;
  ArchiveWriter head;
  head.putUnsigned(size);
  bytes_.insert(start, head.bytes_);
  return std::string_view(bytes_).substr(start + head.size());
}

void ArchiveWriter::putUnsigned(std::uint64_t number) {
  for (; number >= 0x80; number >>= 7) bytes_ += static_cast<char>(number | 0x80);
  bytes_ += static_cast<char>(number);
}

void ArchiveWriter::putRaw(const void* bytes, std::size_t size) {
  bytes_.append(static_cast<const char*>(bytes), size);
}

void ArchiveWriter::put(std::string_view text) {
  putUnsigned(text.size());
  bytes_ += text;
}

void ArchiveWriter::put(const Epc& epc) {
  if (epc.empty()) {
    putUnsigned(kNoEpc);
  } else if (epc.afi()) {
    (*this)(kEpcAsText, *epc.uri());
  } else if (const std::size_t bits = epc.bitCount(); bits == 0) {
    (*this)(kEpcAsText, epc.text());
  } else {
    std::array<std::uint8_t, Epc::kMostBits / 8> room{};
    putUnsigned(bits);
    putRaw(epc.bytesInto(room).data(), (bits + 7) / 8);
  }
}

void ArchiveWriter::put(const Value& value) {
  put(value.kind());
  switch (value.kind()) {
    case Kind::kNull:
      break;
    case Kind::kBoolean:
    case Kind::kInteger:
    case Kind::kTime:
    case Kind::kDuration:
      put(value.integer());
      break;
    case Kind::kReal:
      put(value.real());
      break;
    case Kind::kText:
      put(value.text());
      break;
    case Kind::kEpc:
      put(value.epc());
      break;
    case Kind::kList:
      put(value.list());
      break;
    case Kind::kObject:
      put(value.object());
      break;
  }
}

void ArchiveReader::failAsDamaged() { throw Error("the stored bytes are damaged"); }

std::uint64_t ArchiveReader::getUnsigned() {
  std::uint64_t number = 0;
  for (int shift = 0; shift < 64 && !rest_.empty(); shift += 7) {
    const auto byte = static_cast<std::uint8_t>(rest_.front());
    rest_.remove_prefix(1);
    number |= std::uint64_t{byte & 0x7FU} << shift;
    if (byte < 0x80) return number;
  }
  failAsDamaged();
}

std::size_t ArchiveReader::count() {
  const std::uint64_t number = getUnsigned();
  if (number > rest_.size()) failAsDamaged();
  return static_cast<std::size_t>(number);
}

void ArchiveReader::getRaw(void* bytes, std::size_t size) {
  if (size > rest_.size()) failAsDamaged();
  std::memcpy(bytes, rest_.data(), size);
  rest_.remove_prefix(size);
}

void ArchiveReader::get(std::string_view& text) {
  const std::size_t size = count();
  text = rest_.substr(0, size);
  rest_.remove_prefix(size);
}

void ArchiveReader::get(Epc& epc) {
  const std::uint64_t bits = getUnsigned();
  if (bits == kNoEpc) {
    epc = {};
  } else if (bits == kEpcAsText) {
    epc = Epc::parse(next<std::string_view>());
  } else {
    if (bits > Epc::kMostBits) failAsDamaged();
    std::array<std::uint8_t, Epc::kMostBits / 8> room{};
    const auto size = static_cast<std::size_t>((bits + 7) / 8);
    getRaw(room.data(), size);
    epc = Epc::fromBits({room.data(), size}, static_cast<std::size_t>(bits));
  }
}

Value ArchiveReader::getValue(int depth) {
  if (depth > kDeepestArchivedValue) failAsDamaged();
  switch (next<Kind>()) {
    case Kind::kNull:
      return {};
    case Kind::kBoolean:
      return Value::ofBoolean(next<std::int64_t>() != 0);
    case Kind::kInteger:
      return Value::ofInteger(next<std::int64_t>());
    case Kind::kReal:
      return Value::ofReal(next<double>());
    case Kind::kTime:
      return Value::ofTime(next<Time>());
    case Kind::kDuration:
      return Value::ofDuration(next<Duration>());
    case Kind::kText:
      return Value::ofText(next<std::string_view>());
    case Kind::kEpc:
      return Value::ofEpc(next<Epc>());
    case Kind::kList: {
      std::vector<Value> items(count());
      for (Value& item : items) item = getValue(depth + 1);
      return Value::ofList(std::move(items));
    }
    case Kind::kObject: {
      std::vector<Member> members(count());
      for (Member& member : members) {
        get(member.name);
        member.value = getValue(depth + 1);
      }
      return Value::ofObject(std::move(members));
    }
  }
  failAsDamaged();
}

}  // namespace edge
