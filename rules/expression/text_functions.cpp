#include <algorithm>
#include <optional>

#include "core/text.h"
#include "rules/expression/function.h"
#include "rules/limits.h"

namespace edge::rules {
namespace {

bool beginsCharacter(char byte) { return !isContinuationByte(byte); }

Value countCharacters(std::string_view text, std::int64_t first = 0) {
  return Value::ofInteger(first + std::ranges::count_if(text, beginsCharacter));
}

std::string_view afterCharacters(std::string_view text, std::int64_t count) {
  for (; count > 0 && !text.empty(); --count) {
    do {
      text.remove_prefix(1);
    } while (!text.empty() && !beginsCharacter(text[0]));
  }
  return text;
}

Value substring(const Call& call) {
  constexpr std::int64_t kFar = std::int64_t{1} << 40;
  const std::int64_t skipped = std::clamp(call[1].integer(), -kFar, kFar) - 1;
  const std::string_view rest = afterCharacters(call[0].text(), skipped);
  if (call.size() == 2) return Value::ofText(rest);
  if (call[2].integer() < 0) return call.fail("the count of SUBSTRING is negative");
  // As in SQL, places before the first character use up the count.
  const std::int64_t count = std::min(call[2].integer(), kFar) + std::min<std::int64_t>(skipped, 0);
  return Value::ofText(rest.substr(0, rest.size() - afterCharacters(rest, count).size()));
}

Value upperCase(const Call& call) {
  std::string text(call[0].text());
  for (char& byte : text) {
    if (byte >= 'a' && byte <= 'z') byte = static_cast<char>(byte - 'a' + 'A');
  }
  return Value::ofText(text);
}

Value trimmed(const Call& call) {
  constexpr std::string_view kBlanks = " \t\r\n";
  std::string_view text = call[0].text();
  text.remove_prefix(std::min(text.find_first_not_of(kBlanks), text.size()));
  return Value::ofText(text.substr(0, text.find_last_not_of(kBlanks) + 1));
}

Value positionOf(const Call& call) {
  const std::size_t found = call[1].text().find(call[0].text());
  if (found == std::string_view::npos) return Value::ofInteger(0);
  return countCharacters(call[1].text().substr(0, found), 1);
}

std::vector<std::string_view> piecesOf(std::string_view text, std::string_view separator) {
  std::vector<std::string_view> pieces;
  while (!separator.empty()) {
    const std::size_t found = text.find(separator);
    if (found == std::string_view::npos) break;
    pieces.push_back(text.substr(0, found));
    text.remove_prefix(found + separator.size());
  }
  pieces.push_back(text);
  return pieces;
}

Value replaced(const Call& call) {
  const auto pieces = piecesOf(call[0].text(), call[1].text());
  std::string text(pieces[0]);
  for (std::size_t piece = 1; piece < pieces.size() && text.size() <= kLongestText; ++piece) {
    text.append(call[2].text()).append(pieces[piece]);
  }
  return call.text(text);
}

Value split(const Call& call) {
  std::vector<Value> items;
  for (const std::string_view piece : piecesOf(call[0].text(), call[1].text())) {
    items.push_back(Value::ofText(piece));
  }
  return call.list(std::move(items));
}

/// Only the latest % is ever tried again, so no pattern takes more than text times pattern.
bool isLike(std::string_view text, std::string_view pattern, std::optional<char> escape) {
  std::optional<std::string_view> after_percent;
  std::string_view retry;
  while (!text.empty()) {
    const bool escaped = pattern.size() > 1 && pattern[0] == escape;
    const std::size_t width = escaped ? 2 : 1;
    if (!escaped && pattern.starts_with('%')) {
      pattern.remove_prefix(1);
      if (pattern.empty()) return true;
      after_percent = pattern;
      retry = text;
    } else if (!escaped && pattern.starts_with('_')) {
      pattern.remove_prefix(1);
      text = afterCharacters(text, 1);
    } else if (!pattern.empty() && pattern[width - 1] == text[0]) {
      pattern.remove_prefix(width);
      text.remove_prefix(1);
    } else if (after_percent) {
      pattern = *after_percent;
      text = retry = afterCharacters(retry, 1);
    } else {
      return false;
    }
  }
  return pattern.find_first_not_of('%') == std::string_view::npos;
}

void checkEscape(const Value& escape) {
  if (escape.text().size() != 1) throw Error("ESCAPE takes one ASCII character");
}

Value like(const Call& call) {
  std::optional<char> escape;
  if (call.size() == 3) {
    checkEscape(call[2]);
    escape = call[2].text()[0];
  }
  return Value::ofBoolean(isLike(call[0].text(), call[1].text(), escape));
}

}  // namespace

std::vector<Function> textFunctions() {
  using namespace type;
  using C = const Call&;
  return {
      {"||",
       kText,
       {kText, kText},
       [](C c) { return c.text(std::string(c[0].text()).append(c[1].text())); }},
      {"LIKE", kBoolean, {kText, kText}, like},
      {"LIKE", kBoolean, {kText, kText, kText}, like, false, checkEscape},
      {"LOWER", kText, {kText}, [](C c) { return Value::ofText(lowerCase(c[0].text())); }},
      {"UPPER", kText, {kText}, upperCase},
      {"TRIM", kText, {kText}, trimmed},
      {"LENGTH", kInteger, {kText}, [](C c) { return countCharacters(c[0].text()); }},
      {"SUBSTRING", kText, {kText, kInteger}, substring},
      {"SUBSTRING", kText, {kText, kInteger, kInteger}, substring},
      {"POSITION", kInteger, {kText, kText}, positionOf},
      {"STARTS_WITH",
       kBoolean,
       {kText, kText},
       [](C c) { return Value::ofBoolean(c[0].text().starts_with(c[1].text())); }},
      {"ENDS_WITH",
       kBoolean,
       {kText, kText},
       [](C c) { return Value::ofBoolean(c[0].text().ends_with(c[1].text())); }},
      {"REPLACE", kText, {kText, kText, kText}, replaced},
      {"SPLIT", kTexts, {kText, kText}, split},
  };
}

}  // namespace edge::rules
