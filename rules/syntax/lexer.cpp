#include "rules/syntax/lexer.h"

#include <fmt/core.h>

#include <algorithm>
#include <array>

#include "core/text.h"
#include "core/value_json.h"
#include "rules/limits.h"

namespace edge::rules::syntax {
namespace {

bool isDigit(char byte) { return byte >= '0' && byte <= '9'; }
bool startsWord(char byte) {
  return (byte >= 'a' && byte <= 'z') || (byte >= 'A' && byte <= 'Z') || byte == '_';
}
bool continuesWord(char byte) { return startsWord(byte) || isDigit(byte); }
std::size_t endOfRun(std::string_view text, std::size_t from, bool (*belongs)(char)) {
  while (from < text.size() && belongs(text[from])) ++from;
  return from;
}

/// What word processors, web pages and other languages leave in a rule.
std::string describeStray(std::string_view text) {
  const auto is_one_of = [text](std::initializer_list<std::string_view> characters) {
    return std::ranges::any_of(characters, [text](auto it) { return text.starts_with(it); });
  };
  if (is_one_of({"\u2018", "\u2019", "\u201A", "\u201C", "\u201D", "\u201E", "\u00B4", "`"})) {
    return "this is a curly or slanted quote; write text between straight quotes, as in 'door-1'";
  }
  if (is_one_of({"\u00A0", "\u202F", "\u2007"})) {
    return "this is a no-break space; replace it with an ordinary space";
  }
  if (is_one_of({"\u200B", "\uFEFF"})) return "there is an invisible character here; delete it";
  if (is_one_of({"\u2013", "\u2014", "\u2212"})) {
    return "this is a typographic dash; write - for minus, or -- for a comment";
  }
  if (is_one_of({"#"})) return "unexpected '#'; a comment starts with --";
  if (is_one_of({"&"})) return "unexpected '&'; write AND";
  if (static_cast<unsigned char>(text[0]) >= 0x80) {
    return "a name with characters outside ASCII must stand between double quotes";
  }
  return fmt::format("unexpected {}", quote(text.substr(0, 1)));
}

}  // namespace

Lexer::Lexer(std::shared_ptr<const Source> source)
    : source_(std::move(source)), rest_(source_->text) {
  constexpr std::string_view kByteOrderMark = "\uFEFF";
  if (rest_.starts_with(kByteOrderMark)) rest_.remove_prefix(kByteOrderMark.size());
}

std::vector<Token> Lexer::nextStatement() {
  std::vector<Token> tokens;
  do {
    tokens.push_back(next());
    if (tokens.size() > kMostTokens) {
      throw Error({source_, tokens[0].line, tokens[0].column},
                  fmt::format("this statement has more than {} words and symbols; keep long lists "
                              "in a table",
                              kMostTokens));
    }
  } while (tokens.back().kind != Token::Kind::kEnd);
  return tokens;
}

Token Lexer::next() {
  using enum Token::Kind;
  Token end_of_file{kEnd, "", line_, column_, offset()};
  skipBlanksAndComments();
  if (rest_.empty()) return end_of_file;
  Token token{kSymbol, "", line_, column_, offset()};
  const char first = rest_[0];
  if (startsWord(first)) {
    token.kind = kWord;
    token.text = take(endOfRun(rest_, 0, continuesWord));
  } else if (isDigit(first) || (first == '.' && rest_.size() > 1 && isDigit(rest_[1]))) {
    token.kind = kNumber;
    token.text = takeNumber();
  } else if (first == '\'' || first == '"') {
    token.kind = first == '"' ? kQuotedName : kText;
    token.text = takeQuoted();
    if (!isUtf8(token.text)) {
      throw Error({source_, token.line, token.column},
                  "this text is not UTF-8; save the file as UTF-8");
    }
  } else {
    token.text = takeSymbol();
    if (first == ';') token.kind = kEnd;
  }
  const bool is_name = token.kind == kWord || token.kind == kQuotedName;
  if (is_name && (token.text.empty() || token.text.size() > kLongestName)) {
    throw Error({source_, token.line, token.column},
                fmt::format("a name has from 1 to {} characters", kLongestName));
  }
  return token;
}

void Lexer::skipBlanksAndComments() {
  while (true) {
    take(rest_.find_first_not_of(" \t\r\n\f"));
    if (rest_.starts_with("--")) {
      take(rest_.find_first_of("\r\n"));
    } else if (rest_.starts_with("/*")) {
      const std::size_t end = rest_.find("*/", 2);
      if (end == std::string_view::npos) throw Error(here(), "this comment has no closing */");
      take(end + 2);
    } else {
      return;
    }
  }
}

std::string Lexer::takeQuoted() {
  const Location opening = here();
  const char mark = take(1)[0];
  const std::array stops{mark, '\n'};
  std::string text;
  while (true) {
    text += take(rest_.find_first_of(stops.data(), 0, stops.size()));
    if (!rest_.starts_with(mark)) {
      const bool curly =
          text.find("\u2019") != std::string::npos || text.find("\u201D") != std::string::npos;
      throw Error(opening, fmt::format("this {} is not closed on its line{}", mark,
                                       curly ? "; a curly quote does not close it" : ""));
    }
    take(1);
    if (!rest_.starts_with(mark)) return text;
    text += take(1);
  }
}

std::string_view Lexer::takeNumber() {
  std::size_t end = endOfRun(rest_, 0, isDigit);
  if (rest_.substr(end).starts_with('.')) end = endOfRun(rest_, end + 1, isDigit);
  if (end < rest_.size() && (rest_[end] == 'e' || rest_[end] == 'E')) {
    std::size_t digits = end + 1;
    if (digits < rest_.size() && (rest_[digits] == '+' || rest_[digits] == '-')) ++digits;
    if (const std::size_t last = endOfRun(rest_, digits, isDigit); last > digits) end = last;
  }
  const std::string_view suffix = rest_.substr(end, endOfRun(rest_, end, continuesWord) - end);
  if (std::ranges::any_of(suffix, isDigit)) {
    throw Error(here(), "this is not a number; write an EPC or other text between single quotes");
  }
  return take(end);
}

std::string_view Lexer::takeSymbol() {
  for (const std::string_view pair : {"<=", ">=", "<>", "!=", "||"}) {
    if (rest_.starts_with(pair)) return take(2);
  }
  if (rest_.starts_with("==")) throw Error(here(), "write = to compare, not ==");
  if (rest_.starts_with("//")) throw Error(here(), "a comment starts with --, not //");
  constexpr std::string_view kSingles = "()[]{},.:;=<>+-*/%?";
  if (kSingles.find(rest_[0]) == std::string_view::npos) throw Error(here(), describeStray(rest_));
  return take(1);
}

std::string_view Lexer::take(std::size_t size) {
  const std::string_view taken = rest_.substr(0, size);
  rest_.remove_prefix(taken.size());
  for (const char byte : taken) {
    if (byte == '\n') {
      ++line_;
      column_ = 1;
    } else if (!isContinuationByte(byte)) {
      ++column_;
    }
  }
  return taken;
}

}  // namespace edge::rules::syntax
