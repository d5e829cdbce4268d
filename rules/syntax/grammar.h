#pragma once

#include <vector>

#include "rules/syntax/cursor.h"
#include "rules/syntax/tree.h"

/// The productions that the parser's files share. Each consumes what it names, or throws Error.
namespace edge::rules::syntax {

Expression parseExpression(Cursor& cursor);
/// One or more, with commas between them.
std::vector<Expression> parseExpressions(Cursor& cursor);
/// An expression that stops before AND and OR.
Expression parseTerm(Cursor& cursor);
Expression parsePrimary(Cursor& cursor);
/// The name of an argument or of an object's member: any word, or anything quoted.
Name parseKey(Cursor& cursor);

/// Sets the height of a node whose operands are in place, and refuses one that is too tall.
Expression measured(Expression node);

Select parseSelect(Cursor& cursor);
bool seesPattern(const Cursor& cursor);
Pattern parsePattern(Cursor& cursor);

}  // namespace edge::rules::syntax
