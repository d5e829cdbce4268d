#pragma once

#include <span>
#include <string>
#include <vector>

#include "edge-agent/cases/node.h"
#include "edge-agent/cases/notation.h"
#include "edge-agent/cases/subjects.h"

namespace edge::cases {

/// One input of a case.
struct Given {
  Location where;
  Time time;
  /// As a recording has it, so that both mean the same.
  std::string line;
};

/// A time as a case writes it. Throws Error.
Time timeIn(const Node& node, const Notation& notation);

/// Reads the `given` lists of one file.
class InputReader {
 public:
  /// For the whole file, once repeats are unfolded.
  static constexpr std::size_t kMostInputs = 200'000;

  /// `subjects` outlives it.
  explicit InputReader(const Subjects& subjects) : subjects_(subjects) {}

  /// Adds to `inputs`, in the order of `lines`. Throws Error.
  void read(std::span<const Node> lines, const Notation& notation, std::vector<Given>& inputs);

 private:
  using Fields = std::vector<Member>;

  Fields tableChange(const Node& table, const Node& line, const Notation& notation) const;
  std::vector<Fields> events(const Node& stream, Node line, const Notation& notation) const;
  void add(const Node& line, Time time, Fields fields, std::vector<Given>& inputs);

  const Subjects& subjects_;
  std::size_t count_ = 0;
};

}  // namespace edge::cases
