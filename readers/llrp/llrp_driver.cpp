#include "readers/llrp/llrp_driver.h"

#include "readers/link/link_driver.h"
#include "readers/llrp/session.h"

namespace edge::readers::llrp {
namespace {

class LlrpDriver final : public link::LinkDriver {
 public:
  LlrpDriver(const Setting& table, ReaderId id, Counters& counters, Options options)
      : LinkDriver(table, id, counters, options.endpoint), options_(std::move(options)) {}

  /// Only the connected reader knows how many it has.
  void checkOutput(std::uint16_t /*port*/) const override {}

 private:
  std::unique_ptr<link::Conversation> converse(Reporter& reporter, Time connected) const override {
    return std::make_unique<Session>(options_, reporter, connected);
  }

  link::Introduction introduction() const override { return {.recognises = beginsWithGreeting}; }

  const Options options_;
};

}  // namespace

std::unique_ptr<Driver> makeLlrpDriver(const Setting& table, ReaderId id, Counters& counters) {
  return std::make_unique<LlrpDriver>(table, id, counters, Options::parse(table));
}

}  // namespace edge::readers::llrp
