// Aggregates that are sums of some kind, and so can give a value back by subtracting it.

#include <algorithm>
#include <cmath>

#include "core/error.h"
#include "rules/limits.h"
#include "rules/state/accumulator.h"
#include "rules/state/precise_sum.h"

namespace edge::rules {
namespace {

/// An overflow would spoil a sum for as long as its group lives.
double summable(const Value& value) {
  constexpr double kLargestTerm = 1e100;
  const double number = value.number();
  if (std::abs(number) > kLargestTerm) throw Error("a value is too large to aggregate");
  return number;
}

class Count final : public Accumulator {
 public:
  void add(const Value& /*value*/, Stamp /*stamp*/) override { ++count_; }
  void remove(const Value& /*value*/, Stamp /*stamp*/) override { --count_; }
  Value result(Time /*until*/) const override { return Value::ofInteger(count_); }

  void save(ArchiveWriter& out) const override { out(count_); }
  void restore(ArchiveReader& in) override { in(count_); }

 private:
  std::int64_t count_ = 0;
};

class Sum final : public Accumulator {
 public:
  Sum(AggregateShape shape, Removal /*removal*/)
      : mean_(shape.kind == AggregateKind::kMean), argument_(shape.argument) {}

  void add(const Value& value, Stamp /*stamp*/) override {
    sum_.add(summable(value));
    wrapped_ += static_cast<std::uint64_t>(value.integer());
    ++count_;
  }

  void remove(const Value& value, Stamp /*stamp*/) override {
    sum_.add(-value.number());
    wrapped_ -= static_cast<std::uint64_t>(value.integer());
    if (--count_ == 0) sum_ = {};
  }

  Value result(Time /*until*/) const override {
    if (count_ == 0) return {};
    if (mean_) {
      const double mean = sum_.dividedBy(static_cast<double>(count_));
      if (argument_ != Kind::kDuration) return Value::ofReal(mean);
      return Value::ofDuration(Duration(std::llround(mean)));
    }
    if (argument_ == Kind::kReal) return Value::ofReal(sum_.value());
    const auto exact = static_cast<std::int64_t>(wrapped_);
    const bool wrapped_round = std::abs(sum_.value() - static_cast<double>(exact)) > kIntegerRange;
    if (argument_ == Kind::kInteger && !wrapped_round) return Value::ofInteger(exact);
    if (std::abs(sum_.value()) > kMostMicroseconds) throw Error("the sum is out of range");
    return Value::ofDuration(Duration(exact));
  }

  void save(ArchiveWriter& out) const override { out(sum_, wrapped_, count_); }
  void restore(ArchiveReader& in) override { in(sum_, wrapped_, count_); }

 private:
  PreciseSum sum_;
  /// The exact sum of integers or durations, modulo 2^64.
  std::uint64_t wrapped_ = 0;
  std::int64_t count_ = 0;
  bool mean_;
  Kind argument_;
};

class Spread final : public Accumulator {
 public:
  Spread(AggregateShape shape, Removal /*removal*/) : kind_(shape.kind) {}

  void add(const Value& value, Stamp /*stamp*/) override { change(summable(value), 1); }
  void remove(const Value& value, Stamp /*stamp*/) override { change(value.number(), -1); }

  Value result(Time /*until*/) const override {
    using enum AggregateKind;
    const double freedom = kind_ == kVariance || kind_ == kDeviation ? count_ - 1 : count_;
    if (freedom < 1) return {};
    // n times the sum of squares, less the squared sum: the cancellation needs all our digits.
    PreciseSum scatter;
    scatter.addProduct(count_, squares_.high);
    scatter.addProduct(count_, squares_.low);
    scatter.addProduct(-sum_.high, sum_.high);
    scatter.addProduct(-2 * sum_.high, sum_.low);
    scatter.addProduct(-sum_.low, sum_.low);
    constexpr double kNoise = 1e-26;
    const bool is_noise = scatter.value() <= kNoise * count_ * std::abs(squares_.value());
    const double variance = is_noise ? 0 : scatter.value() / (count_ * freedom);
    const bool rooted = kind_ == kDeviation || kind_ == kPopulationDeviation;
    return Value::ofReal(rooted ? std::sqrt(variance) : variance);
  }

  void save(ArchiveWriter& out) const override { out(count_, sum_, squares_); }
  void restore(ArchiveReader& in) override { in(count_, sum_, squares_); }

 private:
  void change(double number, double sign) {
    sum_.add(sign * number);
    squares_.addProduct(sign * number, number);
    count_ += sign;
    if (count_ == 0) sum_ = squares_ = {};
  }

  AggregateKind kind_;
  double count_ = 0;
  PreciseSum sum_;
  PreciseSum squares_;
};

/// The steady temperature that would have aged goods as much, by the Arrhenius equation.
class KineticTemperature final : public Accumulator {
 public:
  void add(const Value& value, Stamp /*stamp*/) override {
    constexpr double kColdest = -200;
    constexpr double kHottest = 1000;
    if (value.number() < kColdest || value.number() > kHottest) {
      throw Error("MKT takes degrees Celsius from -200 to 1000");
    }
    rates_.add(rateAt(value));
    ++count_;
  }

  void remove(const Value& value, Stamp /*stamp*/) override {
    rates_.add(-rateAt(value));
    if (--count_ == 0) rates_ = {};
  }

  Value result(Time /*until*/) const override {
    if (count_ == 0 || rates_.value() <= 0) return {};
    return Value::ofReal(kActivation / -std::log(rates_.dividedBy(count_)) - kFreezing);
  }

  void save(ArchiveWriter& out) const override { out(rates_, count_); }
  void restore(ArchiveReader& in) override { in(rates_, count_); }

 private:
  /// The customary 83.144 kJ/mol over the gas constant, in kelvin.
  static constexpr double kActivation = 10'000;
  static constexpr double kFreezing = 273.15;

  static double rateAt(const Value& celsius) {
    return std::exp(-kActivation / (celsius.number() + kFreezing));
  }

  PreciseSum rates_;
  double count_ = 0;
};

}  // namespace

AccumulatorType momentsType(AggregateKind kind) {
  switch (kind) {
    case AggregateKind::kCount:
      return AccumulatorType::of<Count>();
    case AggregateKind::kSum:
    case AggregateKind::kMean:
      return AccumulatorType::of<Sum>();
    case AggregateKind::kKineticTemperature:
      return AccumulatorType::of<KineticTemperature>();
    default:
      return AccumulatorType::of<Spread>();
  }
}

}  // namespace edge::rules
