#include "rules/expression/function.h"

#include <cmath>

#include "rules/expression/small_values.h"
#include "rules/limits.h"

namespace edge::rules {

Value Call::fail(std::string_view what) const {
  frame.faults.onFault(site.where, what);
  return {};
}

Value Call::real(double number) const {
  return std::isfinite(number) ? Value::ofReal(number) : fail("the result is not a finite number");
}

Value Call::duration(double microseconds) const {
  if (!(std::abs(microseconds) <= kMostMicroseconds)) return fail("the duration is out of range");
  return Value::ofDuration(Duration(std::llround(microseconds)));
}

Value Call::text(std::string_view text) const {
  if (text.size() > SmallValuesOnly::longestText()) return fail("the text is too long");
  return Value::ofText(text);
}

Value Call::list(std::vector<Value> items) const {
  if (items.size() > SmallValuesOnly::longestList()) return fail("the list is too long");
  return Value::ofList(std::move(items));
}

std::span<const Function> allFunctions() {
  static const std::vector<Function> all = [] {
    std::vector<Function> found;
    for (const auto family :
         {arithmeticFunctions, textFunctions, timeFunctions, listFunctions, epcFunctions}) {
      for (Function& function : family()) found.push_back(std::move(function));
    }
    return found;
  }();
  return all;
}

}  // namespace edge::rules
