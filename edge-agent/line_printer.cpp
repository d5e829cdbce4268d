#include "edge-agent/line_printer.h"

#include <fmt/core.h>

#include "core/error.h"
#include "transport/message_line.h"

namespace edge {
namespace {

[[noreturn]] void failToPrint() {
  throw Error("cannot write to standard output: " + std::generic_category().message(errno));
}

}  // namespace

void printLine(std::string_view line) {
  // Emitters must not throw, so a failure stays on the stream until flushLines().
  std::fwrite(line.data(), 1, line.size(), stdout);
  std::fputc('\n', stdout);
}

void flushLines() {
  if (std::fflush(stdout) != 0 || std::ferror(stdout) != 0) failToPrint();
}

std::string lineOf(const OutputChange& change, Time time) {
  return fmt::format(R"({{"stream":"output","time":"{}","name":"{}","state":{}}})",
                     formatTime(time), change.name, change.state);
}

void LinePrinter::onMessage(Time time, Message message) {
  if (!message.fault.empty()) {
    onProblem(fmt::format("rule {} made an invalid event: {}", message.name, message.fault));
  } else if ((message.type == Message::Type::kEpcis && shown.epcis) ||
             (message.type == Message::Type::kAlert && shown.alerts) ||
             (message.type == Message::Type::kStream && shown.forwarded)) {
    printLine(transport::lineOf(message, time));
  }
}

void LinePrinter::onOutput(Time time, const OutputChange& change) {
  if (shown.outputs) printLine(lineOf(change, time));
}

}  // namespace edge
