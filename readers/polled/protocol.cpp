#include "readers/polled/protocol.h"

#include <fmt/core.h>

#include "core/text.h"

namespace edge::readers::polled {

Read* addRead(Reporter& reporter, Time now, ByteView epc, std::uint16_t antenna) {
  if (epc.empty()) {
    reporter.drop(now, "no_epc", "dropped a read without an EPC");
    return nullptr;
  }
  if (epc.size() > Epc::kMostBits / 8) {
    reporter.drop(now, "bad_tag_report", fmt::format("dropped an EPC of {} bytes", epc.size()));
    return nullptr;
  }
  Report& report = reporter.report();
  return &report.reads.emplace_back(
      Read{.time = now, .epc = Epc::fromBytes(epc), .reader = report.reader, .antenna = antenna});
}

void dropTagFrame(Reporter& reporter, Time now, ByteView frame) {
  reporter.drop(now, "bad_tag_report", "dropped the malformed tag report " + quote(toHex(frame)));
}

}  // namespace edge::readers::polled
