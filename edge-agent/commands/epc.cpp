#include "core/epc/epc.h"

#include <fmt/core.h>

#include <memory>

#include "core/error.h"
#include "edge-agent/commands/commands.h"

namespace edge::commands {
namespace {

/// Hex and URIs hold nothing that JSON must escape.
std::string spellingAsJson(const std::optional<std::string>& spelling) {
  return spelling ? fmt::format("\"{}\"", *spelling) : "null";
}

int showSpellings(const std::vector<std::string>& values) {
  int status = 0;
  for (const std::string& value : values) {
    try {
      const Epc epc = Epc::parse(value);
      fmt::print("{{\"hex\":{},\"tag_uri\":{},\"uri\":{},\"digital_link\":{}}}\n",
                 spellingAsJson(epc.hex()), spellingAsJson(epc.tagUri()), spellingAsJson(epc.uri()),
                 spellingAsJson(epc.digitalLink()));
    } catch (const Error& error) {
      fmt::print(stderr, "{}\n", error.what());
      status = 1;
    }
  }
  return status;
}

}  // namespace

void declareEpc(Command command) {
  auto values = std::make_shared<std::vector<std::string>>();
  command.add("VALUE", *values, "Hex, a urn:epc: URI, a Digital Link or a GS1 element string");
  command.onRun([values] { return showSpellings(*values); });
}

}  // namespace edge::commands
