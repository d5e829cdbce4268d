#include "readers/polled/polled_driver.h"

#include <fmt/core.h>

#include "readers/link/link_driver.h"
#include "readers/polled/session.h"

namespace edge::readers::polled {
namespace {

using MakeProtocol = std::function<std::unique_ptr<Protocol>(const Options&)>;

class PolledDriver final : public link::LinkDriver {
 public:
  PolledDriver(const Setting& table, ReaderId id, Counters& counters, link::Endpoint endpoint,
               Options options, MakeProtocol make_protocol)
      : LinkDriver(table, id, counters, std::move(endpoint)),
        options_(std::move(options)),
        make_protocol_(std::move(make_protocol)) {}

  void checkOutput(std::uint16_t port) const override {
    if (make_protocol_(options_)->setOutput(port, false).empty()) {
      throw Error(fmt::format("that reader has no output {}", port));
    }
  }

 private:
  std::unique_ptr<link::Conversation> converse(Reporter& reporter, Time connected) const override {
    return std::make_unique<Session>(make_protocol_(options_), options_, reporter, connected);
  }

  link::Introduction introduction() const override {
    const std::unique_ptr<Protocol> protocol = make_protocol_(options_);
    return {.hail = protocol->identify().bytes,
            .recognises = [framing = protocol->framing()](ByteView opening) {
              return framing.find(opening).has_value();
            }};
  }

  const Options options_;
  const MakeProtocol make_protocol_;
};

}  // namespace

std::unique_ptr<Driver> makePolledDriver(const Setting& table, ReaderId id, Counters& counters,
                                         const link::EndpointDefaults& defaults,
                                         const Equipment& equipment, MakeProtocol make_protocol) {
  link::Endpoint endpoint = link::parseEndpoint(table, defaults);
  return std::make_unique<PolledDriver>(table, id, counters, std::move(endpoint),
                                        Options::parse(table, equipment), std::move(make_protocol));
}

}  // namespace edge::readers::polled
