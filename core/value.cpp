#include "core/value.h"

#include <algorithm>
#include <array>
#include <cstring>

namespace edge {
namespace {

template <typename Content>
struct Boxed : Cell::Block {
  explicit Boxed(Content given) : content(std::move(given)) {}
  Content content;
};

template <typename Content>
Cell box(Kind kind, Content content) {
  return {static_cast<std::uint8_t>(kind), std::make_unique<Boxed<Content>>(std::move(content))};
}

}  // namespace

Value Value::ofText(std::string_view text) {
  if (text.size() > kShortText) return Value(box(Kind::kText, std::string(text)));
  std::array<char, 16> bytes{};
  std::ranges::copy(text, bytes.begin());
  bytes[kShortText] = static_cast<char>(text.size());
  const auto words = std::bit_cast<std::array<std::uint64_t, 2>>(bytes);
  return Value(Cell(static_cast<std::uint8_t>(Kind::kText), words[0], words[1]));
}

Value Value::ofList(std::vector<Value> items) { return Value(box(Kind::kList, std::move(items))); }

Value Value::ofObject(std::vector<Member> members) {
  return Value(box(Kind::kObject, std::move(members)));
}

std::string_view Value::longText() const { return cell_.block<Boxed<std::string>>().content; }

std::span<const Value> Value::list() const {
  return cell_.block<Boxed<std::vector<Value>>>().content;
}

std::span<const Member> Value::object() const {
  return cell_.block<Boxed<std::vector<Member>>>().content;
}

bool Value::sameContent(const Value& left, const Value& right) {
  switch (left.kind()) {
    case Kind::kText:
      return left.text() == right.text();
    case Kind::kEpc:
      return left.epc() == right.epc();
    case Kind::kList:
      return std::ranges::equal(left.list(), right.list());
    default:
      return std::ranges::equal(left.object(), right.object());
  }
}

std::uint64_t Value::contentHash() const {
  if (kind() == Kind::kEpc) return epc().hash();
  std::uint64_t total = cell_.tag();
  if (kind() == Kind::kText) {
    for (std::string_view rest = text(); !rest.empty();) {
      std::uint64_t word = 0;
      const std::size_t size = std::min(rest.size(), sizeof word);
      std::memcpy(&word, rest.data(), size);
      total = mixBits(total + word);
      rest.remove_prefix(size);
    }
  } else if (kind() == Kind::kList) {
    for (const Value& item : list()) total = mixBits(total + item.hash());
  } else {
    for (const Member& member : object()) total = mixBits(total + member.value.hash());
  }
  return total;
}

}  // namespace edge
