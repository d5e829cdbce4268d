#pragma once

#include <array>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "rules/expression/expression.h"

namespace edge::rules {

/// One call of a function, with its arguments evaluated.
struct Call {
  static constexpr std::size_t kMostArguments = 3;

  const Expression& site;
  Frame& frame;
  std::array<Value, kMostArguments> arguments{};

  const Value& operator[](std::size_t position) const { return arguments[position]; }
  std::size_t size() const { return site.operands.size(); }

  /// Reports a fault, and gives NULL.
  Value fail(std::string_view what) const;

  /// Each of these fails for a result that is out of range.
  Value real(double number) const;
  Value duration(double microseconds) const;
  Value text(std::string_view text) const;
  Value list(std::vector<Value> items) const;

  /// `prepare(argument)`, done again only when the argument changes.
  template <typename Prepare>
  const auto& prepared(std::size_t position, Prepare prepare) const {
    using Prepared = decltype(prepare(arguments[position]));
    Expression::Memo& memo = site.memo;
    if (!memo.prepared || !(memo.argument == arguments[position])) {
      memo.prepared = std::make_shared<Prepared>(prepare(arguments[position]));
    }
    // Even when they are equal: the next comparison then stops at their shared address.
    memo.argument = arguments[position];
    return *static_cast<const Prepared*>(memo.prepared.get());
  }
};

/// One overload of a function or an operator.
struct Function {
  std::string_view name;
  Type result;
  std::vector<Type> parameters;
  /// It may throw Error instead of calling Call::fail().
  Value (*apply)(const Call& call) = nullptr;
  /// Otherwise a NULL argument gives NULL without a call.
  bool takes_null = false;
  /// Given the last argument when it is a constant, as the rule is loaded. Throws Error.
  void (*check_last)(const Value& constant) = nullptr;
};

/// The types of signatures. kAny, alone or as a list's item, is one type throughout a call.
namespace type {
inline constexpr Type kAny{};
inline constexpr Type kBoolean{Kind::kBoolean};
inline constexpr Type kInteger{Kind::kInteger};
inline constexpr Type kReal{Kind::kReal};
inline constexpr Type kTime{Kind::kTime};
inline constexpr Type kDuration{Kind::kDuration};
inline constexpr Type kText{Kind::kText};
inline constexpr Type kEpc{Kind::kEpc};
inline constexpr Type kList{Kind::kList};
inline constexpr Type kTexts{Kind::kList, Kind::kText};
inline constexpr Type kEpcs{Kind::kList, Kind::kEpc};
}  // namespace type

/// Names are upper case. Of the overloads that fit a call, the first is taken.
std::span<const Function> allFunctions();

std::vector<Function> arithmeticFunctions();
std::vector<Function> textFunctions();
std::vector<Function> timeFunctions();
std::vector<Function> listFunctions();
std::vector<Function> epcFunctions();

/// Gives its argument the type of the call.
const Function& castFunction();
bool canCast(Type from, Type to);

/// For any value but NULL, a list or an object.
std::string textOf(const Value& value, const Calendar& calendar);

}  // namespace edge::rules
