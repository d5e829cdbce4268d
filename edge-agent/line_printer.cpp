#include "edge-agent/line_printer.h"

#include <fmt/core.h>

#include "core/error.h"
#include "transport/epcis/document.h"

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

// Names are publishable, and so need no escaping. A body is a JSON object with members.
void LinePrinter::onMessage(Time time, Message message) {
  const std::string_view members =
      std::string_view(message.body).substr(message.body.empty() ? 0 : 1);
  if (!message.fault.empty()) {
    onProblem(fmt::format("rule {} made an invalid event: {}", message.name, message.fault));
  } else if (message.type == Message::Type::kEpcis && shown.epcis) {
    const std::string context = message.namespaces.empty()
                                    ? ""
                                    : fmt::format(R"("@context":{},)", epcis::contextOf(message));
    printLine(fmt::format(R"({{"stream":"epcis","time":"{}","rule":"{}","event":{{{}{}}})",
                          formatTime(time), message.name, context, members));
  } else if (message.type == Message::Type::kAlert && shown.alerts) {
    printLine(fmt::format(R"({{"stream":"alert",{})", members));
  } else if (message.type == Message::Type::kStream && shown.forwarded) {
    printLine(message.body);
  }
}

void LinePrinter::onOutput(Time time, const OutputChange& change) {
  if (!shown.outputs) return;
  printLine(fmt::format(R"({{"stream":"output","time":"{}","name":"{}","state":{}}})",
                        formatTime(time), change.name, change.state));
}

}  // namespace edge
