#pragma once

#include <cmath>

namespace edge::rules {

/// A sum with about twice the digits of a double (Knuth's two-sum), so that adding values and
/// taking them out again for years leaves no residue that shows.
struct PreciseSum {
  double high = 0;
  double low = 0;

  static void archive(auto& self, auto& archive) { archive(self.high, self.low); }

  void add(double term) {
    const double sum = high + term;
    const double taken = sum - high;
    low += (high - (sum - taken)) + (term - taken);
    high = sum;
  }

  void addProduct(double left, double right) {
    const double product = left * right;
    add(product);
    low += std::fma(left, right, -product);
  }

  double value() const { return high + low; }

  /// Rounded once, so that the mean of equal values is that value.
  double dividedBy(double divisor) const {
    const double rough = value() / divisor;
    return rough + (std::fma(-rough, divisor, high) + low) / divisor;
  }
};

}  // namespace edge::rules
