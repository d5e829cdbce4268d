#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <string_view>
#include <vector>

#include "rules/syntax/lexer.h"
#include "rules/syntax/tree.h"

namespace edge::rules::syntax {

/// A position in the tokens of one statement. A `phrase` is keywords or symbols with single spaces
/// between them. Whatever is "expected" throws Error when it is not there.
class Cursor {
 public:
  /// Counts one level of brackets for as long as it lives.
  class Nesting {
   public:
    explicit Nesting(Cursor& cursor);
    Nesting(const Nesting&) = delete;
    Nesting& operator=(const Nesting&) = delete;
    ~Nesting() { --cursor_.depth_; }

   private:
    Cursor& cursor_;
  };

  Cursor(std::shared_ptr<const Source> source, std::vector<Token> tokens)
      : source_(std::move(source)), tokens_(std::move(tokens)) {}

  const Token& peek(std::size_t ahead = 0) const;
  const Token& advance();
  Location here() const { return {source_, peek().line, peek().column}; }
  bool atEnd() const { return peek().kind == Token::Kind::kEnd; }

  bool sees(std::string_view phrase, std::size_t ahead = 0) const;
  bool accept(std::string_view phrase);
  void expect(std::string_view phrase);

  /// A quoted name, or a word that is not reserved.
  bool seesName() const;
  Name expectName(std::string_view what);
  /// `AS name`, or a name that starts no clause.
  std::optional<Name> acceptAlias();

  bool seesDuration() const;
  Duration expectDuration();
  Duration expectPositiveDuration();
  std::uint32_t expectCount(std::uint32_t least);
  Value expectNumber();
  Type expectType();

  /// Suggests a keyword that was looked for at this spot, when the word here is close to one.
  [[noreturn]] void failExpecting(std::string_view what) const;

  /// The statement up to here, as it was written.
  std::string written() const;
  /// The tokens taken since the last call, in a form that spacing, comments and the case of words
  /// do not change. Fingerprints are made of it, so it must stay as it is.
  std::string takeWording();

  void noteRead(const Name& relation) { reads_.push_back(relation); }
  std::vector<Name> takeReads() { return std::move(reads_); }

 private:
  std::shared_ptr<const Source> source_;
  std::vector<Token> tokens_;
  std::size_t position_ = 0;
  std::size_t worded_ = 0;
  int depth_ = 0;
  std::vector<std::string_view> tried_here_;
  /// The position after the last alias that was written without AS: it may be a misspelt keyword.
  std::size_t after_bare_alias_ = 0;
  std::vector<Name> reads_;
};

}  // namespace edge::rules::syntax
