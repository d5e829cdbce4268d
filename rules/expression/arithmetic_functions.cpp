#include <cmath>

#include "rules/expression/function.h"
#include "rules/limits.h"

namespace edge::rules {
namespace {

constexpr std::string_view kOverflow = "the number is too large for INTEGER";
constexpr std::string_view kByZero = "division by zero";

/// These serve integers, times and durations alike, which all are one signed word.
Value ofResultType(const Call& call, std::int64_t word) {
  if (call.site.type.kind == Kind::kInteger) return Value::ofInteger(word);
  if (std::abs(static_cast<double>(word)) > kMostMicroseconds) {
    return call.fail("the time or duration is out of range");
  }
  const Duration duration(word);
  return call.site.type.kind == Kind::kTime ? Value::ofTime(Time(duration))
                                            : Value::ofDuration(duration);
}

Value addWords(const Call& call) {
  std::int64_t sum = 0;
  if (__builtin_add_overflow(call[0].integer(), call[1].integer(), &sum)) {
    return call.fail(kOverflow);
  }
  return ofResultType(call, sum);
}

Value difference(const Call& call, std::int64_t left, std::int64_t right) {
  std::int64_t result = 0;
  if (__builtin_sub_overflow(left, right, &result)) return call.fail(kOverflow);
  return ofResultType(call, result);
}

Value subtractWords(const Call& call) {
  return difference(call, call[0].integer(), call[1].integer());
}

Value negateWord(const Call& call) { return difference(call, 0, call[0].integer()); }
Value absoluteWord(const Call& call) { return call[0].integer() < 0 ? negateWord(call) : call[0]; }

Value multiplyIntegers(const Call& call) {
  std::int64_t product = 0;
  if (__builtin_mul_overflow(call[0].integer(), call[1].integer(), &product)) {
    return call.fail(kOverflow);
  }
  return Value::ofInteger(product);
}

Value remainderOfWords(const Call& call) {
  const std::int64_t divisor = call[1].integer();
  if (divisor == 0) return call.fail(kByZero);
  return ofResultType(call, divisor == -1 ? 0 : call[0].integer() % divisor);
}

Value realOrDuration(const Call& call, double result) {
  return call.site.type.kind == Kind::kDuration ? call.duration(result) : call.real(result);
}

Value multiplyReals(const Call& call) {
  return realOrDuration(call, call[0].number() * call[1].number());
}

Value divideReals(const Call& call) {
  if (call[1].number() == 0) return call.fail(kByZero);
  return realOrDuration(call, call[0].number() / call[1].number());
}

Value remainderOfReals(const Call& call) {
  if (call[1].real() == 0) return call.fail(kByZero);
  return call.real(std::fmod(call[0].real(), call[1].real()));
}

Value wholeNumber(const Call& call, double rounded) {
  if (std::abs(rounded) >= kIntegerRange) return call.fail(kOverflow);
  return Value::ofInteger(static_cast<std::int64_t>(rounded));
}

Value roundToDigits(const Call& call) {
  const double scale = std::pow(10.0, std::abs(call[1].number()));
  const double number = call[0].real();
  if (call[1].integer() < 0) return call.real(std::round(number / scale) * scale);
  return std::isfinite(number * scale) ? Value::ofReal(std::round(number * scale) / scale)
                                       : call[0];
}

Value unchanged(const Call& call) { return call[0]; }
Value lesser(const Call& call) { return call[compare(call[1], call[0]) == kLess ? 1 : 0]; }
Value greater(const Call& call) { return call[compare(call[1], call[0]) == kGreater ? 1 : 0]; }

std::vector<Function> operatorFunctions() {
  using namespace type;
  using C = const Call&;
  return {
      {"+", kInteger, {kInteger, kInteger}, addWords},
      {"+", kReal, {kReal, kReal}, [](C c) { return c.real(c[0].real() + c[1].real()); }},
      {"+", kDuration, {kDuration, kDuration}, addWords},
      {"+", kTime, {kTime, kDuration}, addWords},
      {"+", kTime, {kDuration, kTime}, addWords},
      {"-", kInteger, {kInteger, kInteger}, subtractWords},
      {"-", kReal, {kReal, kReal}, [](C c) { return c.real(c[0].real() - c[1].real()); }},
      {"-", kDuration, {kDuration, kDuration}, subtractWords},
      {"-", kDuration, {kTime, kTime}, subtractWords},
      {"-", kTime, {kTime, kDuration}, subtractWords},
      {"-", kInteger, {kInteger}, negateWord},
      {"-", kReal, {kReal}, [](C c) { return Value::ofReal(-c[0].real()); }},
      {"-", kDuration, {kDuration}, negateWord},
      {"*", kInteger, {kInteger, kInteger}, multiplyIntegers},
      {"*", kReal, {kReal, kReal}, multiplyReals},
      {"*", kDuration, {kDuration, kReal}, multiplyReals},
      {"*", kDuration, {kReal, kDuration}, multiplyReals},
      {"/", kReal, {kReal, kReal}, divideReals},
      {"/", kDuration, {kDuration, kReal}, divideReals},
      {"/", kReal, {kDuration, kDuration}, divideReals},
      {"%", kInteger, {kInteger, kInteger}, remainderOfWords},
      {"%", kReal, {kReal, kReal}, remainderOfReals},
      {"%", kDuration, {kDuration, kDuration}, remainderOfWords},
      {"NOT", kBoolean, {kBoolean}, [](C c) { return Value::ofBoolean(!c[0].boolean()); }},
      {"IS NULL", kBoolean, {kAny}, [](C c) { return Value::ofBoolean(c[0].isNull()); }, true},
      {"IS DISTINCT FROM",
       kBoolean,
       {kAny, kAny},
       [](C c) { return Value::ofBoolean(!(c[0] == c[1])); },
       true},
      {"NULLIF", kAny, {kAny, kAny}, [](C c) { return c[0] == c[1] ? Value() : c[0]; }, true},
  };
}

}  // namespace

std::vector<Function> arithmeticFunctions() {
  using namespace type;
  using C = const Call&;
  std::vector<Function> functions{
      {"ABS", kInteger, {kInteger}, absoluteWord},
      {"ABS", kReal, {kReal}, [](C c) { return Value::ofReal(std::abs(c[0].real())); }},
      {"ABS", kDuration, {kDuration}, absoluteWord},
      {"FLOOR", kInteger, {kInteger}, unchanged},
      {"FLOOR", kInteger, {kReal}, [](C c) { return wholeNumber(c, std::floor(c[0].real())); }},
      {"CEIL", kInteger, {kInteger}, unchanged},
      {"CEIL", kInteger, {kReal}, [](C c) { return wholeNumber(c, std::ceil(c[0].real())); }},
      {"ROUND", kInteger, {kInteger}, unchanged},
      {"ROUND", kInteger, {kReal}, [](C c) { return wholeNumber(c, std::round(c[0].real())); }},
      {"ROUND", kReal, {kReal, kInteger}, roundToDigits},
      {"SQRT", kReal, {kReal}, [](C c) { return c.real(std::sqrt(c[0].real())); }},
      {"EXP", kReal, {kReal}, [](C c) { return c.real(std::exp(c[0].real())); }},
      {"LN", kReal, {kReal}, [](C c) { return c.real(std::log(c[0].real())); }},
      {"LOG10", kReal, {kReal}, [](C c) { return c.real(std::log10(c[0].real())); }},
      {"POWER",
       kReal,
       {kReal, kReal},
       [](C c) { return c.real(std::pow(c[0].real(), c[1].real())); }},
      {"LEAST", kAny, {kAny, kAny}, lesser},
      {"GREATEST", kAny, {kAny, kAny}, greater},
  };
  for (Function& function : operatorFunctions()) functions.push_back(std::move(function));
  return functions;
}

}  // namespace edge::rules
