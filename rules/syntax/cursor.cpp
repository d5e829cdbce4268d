#include "rules/syntax/cursor.h"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <charconv>

#include "core/text.h"

namespace edge::rules::syntax {
namespace {

using namespace std::string_view_literals;

/// Never a name unless quoted. This list must not grow, or rules that load today would stop.
constexpr std::array kReserved{"SELECT"sv, "FROM"sv, "WHERE"sv, "AND"sv,  "OR"sv,
                               "NOT"sv,    "AS"sv,   "CASE"sv,  "WHEN"sv, "THEN"sv,
                               "ELSE"sv,   "NULL"sv, "TRUE"sv,  "FALSE"sv};

/// What may follow a source, and so is not taken for its alias.
constexpr std::array kClauseStarts{
    "JOIN"sv,       "INNER JOIN"sv, "LEFT JOIN"sv,  "LEFT OUTER"sv,  "LEFT ANTI"sv,
    "RIGHT JOIN"sv, "FULL JOIN"sv,  "FULL OUTER"sv, "RIGHT OUTER"sv, "ANTI JOIN"sv,
    "CROSS JOIN"sv, "ON"sv,         "GROUP BY"sv,   "HAVING"sv,      "RAISE WHEN"sv,
    "UNION"sv,      "EMIT"sv,       "ORDER BY"sv,   "INSERT INTO"sv, "DELETE FROM"sv,
    "CREATE"sv};

struct Unit {
  std::string_view word;
  Duration length;
};

constexpr std::array<Unit, 22> kUnits{
    {{"MILLISECONDS", 1ms}, {"MILLISECOND", 1ms}, {"MS", 1ms},        {"SECONDS", 1s},
     {"SECOND", 1s},        {"SECS", 1s},         {"SEC", 1s},        {"S", 1s},
     {"MINUTES", 1min},     {"MINUTE", 1min},     {"MINS", 1min},     {"MIN", 1min},
     {"M", 1min},           {"HOURS", 1h},        {"HOUR", 1h},       {"H", 1h},
     {"DAYS", 24h},         {"DAY", 24h},         {"WEEKS", 7 * 24h}, {"WEEK", 7 * 24h},
     {"MICROSECONDS", 1us}, {"MICROSECOND", 1us}}};

struct TypeWord {
  std::string_view word;
  Kind kind;
};

constexpr std::array<TypeWord, 16> kTypeWords{{{"BOOLEAN", Kind::kBoolean},
                                               {"BOOL", Kind::kBoolean},
                                               {"INTEGER", Kind::kInteger},
                                               {"INT", Kind::kInteger},
                                               {"BIGINT", Kind::kInteger},
                                               {"REAL", Kind::kReal},
                                               {"DOUBLE", Kind::kReal},
                                               {"FLOAT", Kind::kReal},
                                               {"TEXT", Kind::kText},
                                               {"VARCHAR", Kind::kText},
                                               {"STRING", Kind::kText},
                                               {"TIME", Kind::kTime},
                                               {"TIMESTAMP", Kind::kTime},
                                               {"DURATION", Kind::kDuration},
                                               {"EPC", Kind::kEpc},
                                               {"OBJECT", Kind::kObject}}};

std::string describe(const Token& token) {
  if (token.kind == Token::Kind::kEnd && token.text.empty()) return "the end of the file";
  return (token.kind == Token::Kind::kText ? "the text " : "") + quote(token.text);
}

std::string_view firstWord(std::string_view phrase) { return phrase.substr(0, phrase.find(' ')); }

template <typename Number>
std::optional<Number> wholeTextAs(std::string_view text) {
  Number number{};
  const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), number);
  if (error != std::errc() || end != text.data() + text.size()) return std::nullopt;
  return number;
}

}  // namespace

Cursor::Nesting::Nesting(Cursor& cursor) : cursor_(cursor) {
  if (++cursor_.depth_ > kDeepestNesting) {
    throw Error(cursor_.here(), fmt::format("nested more than {} deep", kDeepestNesting));
  }
}

const Token& Cursor::peek(std::size_t ahead) const {
  return tokens_[std::min(position_ + ahead, tokens_.size() - 1)];
}

const Token& Cursor::advance() {
  const Token& token = peek();
  if (!atEnd()) ++position_;
  tried_here_.clear();
  return token;
}

std::string Cursor::written() const {
  return source_->text.substr(tokens_[0].offset, peek().offset - tokens_[0].offset);
}

std::string Cursor::takeWording() {
  std::string wording;
  for (; worded_ < position_; ++worded_) {
    const Token& token = tokens_[worded_];
    // The key of an object keeps its case.
    const bool is_word = token.kind == Token::Kind::kWord && tokens_[worded_ + 1].text != ":";
    if (token.kind == Token::Kind::kText) wording += '\'';
    if (token.kind == Token::Kind::kQuotedName) wording += '"';
    // No token holds a line break.
    wording += (is_word ? lowerCase(token.text) : token.text) + '\n';
  }
  return wording;
}

bool Cursor::sees(std::string_view phrase, std::size_t ahead) const {
  const Token& token = peek(ahead);
  if (token.kind != Token::Kind::kWord && token.kind != Token::Kind::kSymbol) return false;
  const std::string_view word = firstWord(phrase);
  if (!equalsIgnoringCase(token.text, word)) return false;
  return word.size() == phrase.size() || sees(phrase.substr(word.size() + 1), ahead + 1);
}

bool Cursor::accept(std::string_view phrase) {
  if (!sees(phrase)) {
    tried_here_.push_back(phrase);
    return false;
  }
  for (auto words = std::ranges::count(phrase, ' ') + 1; words > 0; --words) advance();
  return true;
}

void Cursor::expect(std::string_view phrase) {
  if (!accept(phrase)) failExpecting(phrase.size() == 1 ? quote(phrase) : std::string(phrase));
}

bool Cursor::seesName() const {
  if (peek().kind == Token::Kind::kQuotedName) return true;
  return peek().kind == Token::Kind::kWord &&
         std::ranges::none_of(kReserved, [this](auto word) { return sees(word); });
}

Name Cursor::expectName(std::string_view what) {
  if (!seesName()) failExpecting(what);
  Location where = here();
  return {advance().text, std::move(where)};
}

std::optional<Name> Cursor::acceptAlias() {
  if (sees("AS OF")) return std::nullopt;
  if (accept("AS")) return expectName("a name after AS");
  const bool starts_clause =
      std::ranges::any_of(kClauseStarts, [this](auto phrase) { return sees(phrase); }) ||
      (sees("DELAY") && peek(1).kind == Token::Kind::kNumber);
  if (!seesName() || starts_clause) return std::nullopt;
  after_bare_alias_ = position_ + 1;
  return expectName("an alias");
}

bool Cursor::seesDuration() const {
  if (sees("INTERVAL"))
    return peek(1).kind == Token::Kind::kNumber || peek(1).kind == Token::Kind::kText;
  return peek().kind == Token::Kind::kNumber && peek(1).kind == Token::Kind::kWord &&
         std::ranges::any_of(kUnits, [this](const Unit& unit) { return sees(unit.word, 1); });
}

Duration Cursor::expectDuration() {
  if (sees("INTERVAL")) throw Error(here(), "write a duration without INTERVAL, as in 5 SECONDS");
  if (peek().kind != Token::Kind::kNumber) failExpecting("a duration such as 5 SECONDS");
  const Location where = here();
  const double amount = expectNumber().number();
  for (const Unit& unit : kUnits) {
    if (!accept(unit.word)) continue;
    const double seconds = amount * toSeconds(unit.length);
    if (seconds > toSeconds(kLongestSpan)) throw Error(where, "a duration is at most ten years");
    return fromSeconds(seconds);
  }
  failExpecting("a unit such as SECONDS, MINUTES, HOURS or DAYS");
}

Duration Cursor::expectPositiveDuration() {
  const Location where = here();
  const Duration duration = expectDuration();
  if (duration <= 0us) throw Error(where, "this duration must be more than zero");
  return duration;
}

std::uint32_t Cursor::expectCount(std::uint32_t least) {
  constexpr std::uint32_t kLargestCount = 1'000'000'000;
  const auto count = wholeTextAs<std::uint32_t>(peek().text);
  if (peek().kind != Token::Kind::kNumber || !count || *count < least || *count > kLargestCount) {
    failExpecting(fmt::format("a whole number from {} to {}", least, kLargestCount));
  }
  advance();
  return *count;
}

Value Cursor::expectNumber() {
  const Location where = here();
  const std::string& text = advance().text;
  if (text.find_first_of(".eE") == std::string::npos) {
    if (const auto whole = wholeTextAs<std::int64_t>(text)) return Value::ofInteger(*whole);
  } else if (const auto real = wholeTextAs<double>(text)) {
    return Value::ofReal(*real);
  }
  throw Error(where, "this number is out of range; write an EPC between single quotes");
}

Type Cursor::expectType() {
  const bool is_list = accept("LIST OF");
  for (const auto& [word, kind] : kTypeWords) {
    if (!accept(word)) continue;
    // As in VARCHAR(10), which limits nothing here.
    if (kind == Kind::kText && accept("(")) {
      expectCount(1);
      expect(")");
    }
    return is_list ? Type{Kind::kList, kind} : Type{kind};
  }
  failExpecting("a type: BOOLEAN, INTEGER, REAL, TEXT, EPC, TIME, DURATION, OBJECT or LIST OF one");
}

void Cursor::failExpecting(std::string_view what) const {
  // Any short word is within two edits of some keyword.
  constexpr std::size_t kShortestSuspect = 4;
  std::vector<std::string_view> keywords;
  for (const std::string_view phrase : tried_here_) {
    if (sees(firstWord(phrase))) {
      throw Error(here(), fmt::format("expected {}, not {} and then {}", phrase, describe(peek()),
                                      describe(peek(1))));
    }
    if (firstWord(phrase).size() > 2) keywords.push_back(firstWord(phrase));
  }
  if (position_ > 0 && position_ == after_bare_alias_) {
    const Token& alias = tokens_[position_ - 1];
    const std::string hint = didYouMean(alias.text, keywords);
    if (alias.text.size() >= kShortestSuspect && !hint.empty()) {
      throw Error({source_, alias.line, alias.column}, "unexpected " + describe(alias) + hint);
    }
  }
  const bool suspect = peek().kind == Token::Kind::kWord && peek().text.size() >= kShortestSuspect;
  throw Error(here(), fmt::format("expected {}, not {}{}", what, describe(peek()),
                                  suspect ? didYouMean(peek().text, keywords) : ""));
}

}  // namespace edge::rules::syntax
