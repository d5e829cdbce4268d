#pragma once

#include <memory>
#include <string>
#include <string_view>
#include <vector>

#include "core/error.h"

namespace edge::rules::syntax {

struct Token {
  enum class Kind { kWord, kQuotedName, kText, kNumber, kSymbol, kEnd };

  Kind kind = Kind::kEnd;
  /// Without its quotes.
  std::string text;
  int line = 0;
  int column = 0;
  /// In bytes, from the start of its file.
  std::size_t offset = 0;
};

/// Cuts a rule file into tokens, a statement at a time.
class Lexer {
 public:
  explicit Lexer(std::shared_ptr<const Source> source);

  bool finished() const { return rest_.empty(); }

  /// The tokens before the next semicolon or the end of the file, and then one of Kind::kEnd.
  /// Throws Error.
  std::vector<Token> nextStatement();

 private:
  Token next();
  void skipBlanksAndComments();
  std::string takeQuoted();
  std::string_view takeNumber();
  std::string_view takeSymbol();
  std::string_view take(std::size_t size);
  std::size_t offset() const { return source_->text.size() - rest_.size(); }
  Location here() const { return {source_, line_, column_}; }

  std::shared_ptr<const Source> source_;
  std::string_view rest_;
  int line_ = 1;
  int column_ = 1;
};

}  // namespace edge::rules::syntax
