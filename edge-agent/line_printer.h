#pragma once

#include <string>
#include <string_view>

#include "edge-agent/pipeline/results.h"
#include "edge-agent/problem_log.h"

namespace edge {

/// Writes one line to standard output.
void printLine(std::string_view line);
/// Throws Error if any line could not be written, as on a full disk.
void flushLines();

/// As JSON, without the newline. `time` is UTC.
std::string lineOf(const OutputChange& change, Time time);

/// Prints what would leave the agent as JSON Lines, and logs problems.
class LinePrinter final : public Results {
 public:
  struct Shown {
    bool epcis = true;
    bool alerts = true;
    bool outputs = true;
    bool forwarded = true;
  };

  void onMessage(Time time, Message message) override;
  void onOutput(Time time, const OutputChange& change) override;
  void onProblem(std::string_view line) override { problems_.write(line); }

  Shown shown;

 private:
  ProblemLog problems_;
};

}  // namespace edge
