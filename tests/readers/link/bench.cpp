#include "tests/readers/link/bench.h"

#include <algorithm>
#include <utility>

#include "core/log.h"
#include "core/text.h"

namespace edge::readers::link {

Bytes bytesOfHex(std::string hex) {
  std::erase(hex, ' ');
  return fromHex(hex).value();
}

Bench::Bench() { log::setLevel(log::Level::kError); }

void Bench::hear(ByteView bytes) {
  conversation->receive(bytes, now);
  collect();
}

void Bench::hearText(std::string_view text) { hear(Bytes(text.begin(), text.end())); }
void Bench::hearHex(std::string hex) { hear(bytesOfHex(std::move(hex))); }

void Bench::wait(Duration duration) {
  const Time end = now + duration;
  while (now < end && !conversation->failure()) {
    // A deadline that stays due would make the driver spin.
    if (conversation->deadline() <= now) FAIL("the deadline has passed");
    now = std::min(end, conversation->deadline());
    hear({});
  }
}

void Bench::hangUp() {
  conversation->onClosed("gone", now);
  collect();
}

void Bench::collect() {
  std::ranges::copy(conversation->takeOutput(), std::back_inserter(sent_));
  const std::optional<Report> report = reporter.take(now);
  if (!report) return;
  std::ranges::copy(report->reads, std::back_inserter(reads));
  std::ranges::copy(report->others, std::back_inserter(others));
  progress = std::max(progress, report->progress);
}

std::string Bench::sentHex() { return toHex(std::exchange(sent_, {})); }

std::string Bench::sentText() {
  const Bytes sent = std::exchange(sent_, {});
  return {sent.begin(), sent.end()};
}

std::vector<std::string> Bench::epcs() const {
  std::vector<std::string> texts;
  texts.reserve(reads.size());
  for (const Read& read : reads) texts.push_back(read.epc.text());
  return texts;
}

std::string Bench::health() const {
  std::string latest;
  for (const Observation& observation : others) {
    if (const auto* it = std::get_if<Health>(&observation)) {
      latest = it->source + " " + it->state + (it->reason.empty() ? "" : ": " + it->reason);
    }
  }
  return latest;
}

std::uint64_t Bench::dropped(const std::string& reason) {
  return counters["readers.dropped." + reason].total();
}

}  // namespace edge::readers::link
