#include "transport/selection.h"

#include <fmt/core.h>

#include <algorithm>
#include <array>

#include "core/text.h"

namespace edge::transport {
namespace {

constexpr std::array kChoosableTypes{Message::Type::kEpcis, Message::Type::kAlert,
                                     Message::Type::kStream};

bool isAmongNames(std::string_view name, std::span<const std::string> names) {
  return std::ranges::any_of(names,
                             [name](const auto& other) { return equalsIgnoringCase(name, other); });
}

std::vector<Setting> choicesIn(const Setting& list) {
  std::vector<Setting> items = list.items();
  if (list && items.empty()) list.fail("must not be empty; leave it out to send all");
  return items;
}

}  // namespace

Selection::Selection(const Setting& table, std::vector<Message::Type> carried)
    : rules_(table["rules"]), types_(std::move(carried)) {
  for (const Setting& rule : choicesIn(rules_)) names_.push_back(rule.text());

  std::vector chosen{Message::Type::kAck};
  for (const Setting& kind : choicesIn(table["kinds"])) {
    chosen.push_back(kChoosableTypes.at(kind.choice({"epcis", "alert", "stream"})));
    if (std::ranges::count(types_, chosen.back()) == 0) {
      kind.fail(fmt::format("an uplink of this type cannot send {}", quote(kind.text())));
    }
  }
  if (!table["kinds"]) return;
  std::erase_if(types_, [&](Message::Type type) { return std::ranges::count(chosen, type) == 0; });
}

void Selection::checkNames(std::span<const std::string> known) const {
  for (const Setting& rule : rules_.items()) {
    if (isAmongNames(rule.text(), known)) continue;
    rule.fail(fmt::format("there is no rule or forwarded stream {}{}", quote(rule.text()),
                          didYouMean(rule.text(), known)));
  }
}

bool Selection::takes(const Message& message) const {
  if (std::ranges::count(types_, message.type) == 0) return false;
  return names_.empty() || message.type == Message::Type::kAck ||
         isAmongNames(message.name, names_);
}

bool Selection::takesEverything() const {
  return names_.empty() && types_.size() > kChoosableTypes.size();
}

}  // namespace edge::transport
