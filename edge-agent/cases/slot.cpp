#include "edge-agent/cases/slot.h"

#include <fmt/core.h>

#include <algorithm>

#include "core/text.h"

namespace edge::cases {

Slot Slot::slotOf(const Node& member) const {
  std::vector<std::string> known;
  for (const Slot& slot : members) {
    if (equalsIgnoringCase(slot.name, member.key)) return slot;
    known.push_back(slot.name);
  }
  if (admits && admits(member.key)) return {.name = member.key, .admits = anyName};
  throw Error(member.key_where, fmt::format("{} has no field {}{}", name, quote(member.key),
                                            hintAmong(member.key, known)));
}

Value Slot::normal(const Value& value, const Notation& notation) const {
  const Value typed = notation.typed(value, kind);
  return spell && typed.kind() == Kind::kText ? Value::ofText(spell(typed.text())) : typed;
}

Slot slotOfWords(std::string name, std::string noun, std::vector<std::string> words) {
  auto spell = [noun = std::move(noun), words = std::move(words)](std::string_view text) {
    if (std::ranges::find(words, text) != words.end()) return std::string(text);
    throw Error(fmt::format("there is no {} {}{}", noun, quote(text), hintAmong(text, words)));
  };
  return {.name = std::move(name), .kind = Kind::kText, .spell = std::move(spell)};
}

}  // namespace edge::cases
