#include "readers/lines/lines_driver.h"

#include "readers/lines/session.h"
#include "readers/link/link_driver.h"

namespace edge::readers::lines {
namespace {

class LinesDriver final : public link::LinkDriver {
 public:
  LinesDriver(const Setting& table, ReaderId id, Counters& counters, Options options)
      : LinkDriver(table, id, counters, link::parseEndpoint(table, {.baud = 9600})),
        options_(std::move(options)) {}

  void checkStreams(const Catalog& catalog) const override { options_.checkStream(catalog); }

 private:
  std::unique_ptr<link::Conversation> converse(Reporter& reporter, Time connected) const override {
    return std::make_unique<Session>(options_, reporter, connected);
  }

  link::Introduction introduction() const override {
    return {
        .hail = link::Bytes(options_.hail.begin(), options_.hail.end()),
        .recognises = [this](link::ByteView opening) { return holdsUsableLine(opening, options_); },
        .may_be_silent = true};
  }

  const Options options_;
};

}  // namespace

std::unique_ptr<Driver> makeLinesDriver(const Setting& table, ReaderId id, Counters& counters) {
  return std::make_unique<LinesDriver>(table, id, counters, Options::parse(table));
}

}  // namespace edge::readers::lines
