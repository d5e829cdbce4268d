#include "transport/window.h"

#include <algorithm>

#include "core/random.h"
#include "tests/support/support.h"

namespace edge::transport {
namespace {

using store::Sequence;
using Sequences = std::vector<Sequence>;

constexpr Window::Limits kRoomy{1 << 20, 100, 1 << 16, 1 << 18};

/// Its body is `<sequence>`, which nothing else in a document looks like.
store::StoredMessage storedEvent(Sequence sequence, const std::string& rule = "shipped",
                                 std::size_t padding = 0) {
  const std::string body = "<" + std::to_string(sequence) + ">" + std::string(padding, ' ');
  return {sequence, {Message::Type::kEpcis, rule, body}};
}

store::StoredMessage storedAlert(Sequence sequence, std::size_t padding = 0) {
  store::StoredMessage stored = storedEvent(sequence, "shipped", padding);
  stored.message.type = Message::Type::kAlert;
  return stored;
}

Sequences sequencesIn(const std::optional<Parcel>& parcel) {
  Sequences found;
  const std::string payload = parcel ? parcel->payload : "";
  for (auto at = payload.find('<'); at != std::string::npos; at = payload.find('<', at + 1)) {
    found.push_back(std::stoll(payload.substr(at + 1, 20)));
  }
  return found;
}

Sequences nextOf(Window& window) { return sequencesIn(window.next(test::at(0))); }

std::vector<Sequences> acceptAll(Window& window) {
  std::vector<Sequences> parcels;
  while (const auto parcel = window.next(test::at(0))) {
    parcels.push_back(sequencesIn(parcel));
    CHECK(window.accept(parcel->first) == parcels.back().size());
  }
  return parcels;
}

TEST_CASE("only consecutive events of one rule, with the same namespaces, share a document") {
  Window window(kRoomy);
  auto extended = storedEvent(4, "packed");
  extended.message.namespaces = R"({"x":"urn:x"})";
  window.add({storedEvent(1), storedEvent(2), storedEvent(3, "packed"), extended, storedEvent(5),
              storedAlert(6), storedAlert(7), storedEvent(8), storedEvent(10), storedEvent(11)});
  CHECK(acceptAll(window) ==
        std::vector<Sequences>{{1, 2}, {3}, {4}, {5}, {6}, {7}, {8}, {10, 11}});
  CHECK(window.takeProgress().position == 11);
}

TEST_CASE("a lone event goes at once, in a document; an alert goes as it is") {
  Window window(kRoomy);
  window.add({storedEvent(1), storedAlert(2)});
  CHECK(window.next(test::at(0))->payload.ends_with(R"("eventList":[<1>]}})"));
  CHECK(window.next(test::at(0))->payload == "<2>");
}

TEST_CASE("a document is bounded in events, in bytes and by the receiver") {
  Window measure(kRoomy);
  measure.add({storedEvent(1), storedEvent(2)});
  const std::size_t two_events = measure.next(test::at(0))->payload.size();

  Window::Limits limits = kRoomy;
  SUBCASE("events") { limits.document_events = 2; }
  SUBCASE("bytes") { limits.document_bytes = two_events; }
  SUBCASE("the receiver, exactly") { limits.parcel_bytes = two_events + 7; }
  SUBCASE("the receiver, a byte short of three") { limits.parcel_bytes = two_events + 7 + 3; }
  Window window(limits);
  window.add({storedEvent(1), storedEvent(2), storedEvent(3), storedEvent(4), storedEvent(5)});
  CHECK(acceptAll(window) == std::vector<Sequences>{{1, 2}, {3, 4}, {5}});
}

TEST_CASE("a message too large for the receiver is refused unsent, and blocks nothing") {
  Window window({1007, 100, 1 << 16, 1 << 18});
  window.add({storedAlert(1, 997), storedAlert(2, 998), storedAlert(3)});
  CHECK(acceptAll(window) == std::vector<Sequences>{{1}, {3}});
  const store::Progress progress = window.takeProgress();
  CHECK(progress.position == 3);
  REQUIRE(progress.refusals.size() == 1);
  CHECK(progress.refusals[0].sequence == 2);
  CHECK(progress.refusals[0].reason == "too large: 1001 bytes, and the receiver takes 1000");
}

TEST_CASE("the position never passes a message that lacks its answer") {
  Window window(kRoomy);
  window.add({storedAlert(1), storedAlert(2), storedAlert(3)});
  for (int sent = 0; sent < 3; ++sent) nextOf(window);
  window.accept(3);
  window.refuse(2, "no");
  CHECK(window.takeProgress().position == 0);
  window.accept(1);
  CHECK(window.takeProgress().position == 3);
  CHECK(window.accept(1) == 0);
}

TEST_CASE("a refused document goes again event by event, and nothing overtakes it") {
  Window window(kRoomy);
  window.add({storedEvent(1), storedEvent(2), storedAlert(3)});
  CHECK(nextOf(window) == Sequences{1, 2});
  CHECK(nextOf(window).empty());
  window.refuse(1, "one is bad");
  CHECK(nextOf(window) == Sequences{1});
  window.refuse(1, "this one");
  CHECK(acceptAll(window) == std::vector<Sequences>{{2}, {3}});
  const store::Progress progress = window.takeProgress();
  REQUIRE(progress.refusals.size() == 1);
  CHECK(progress.refusals[0].sequence == 1);
  CHECK(progress.refusals[0].reason == "this one");
}

TEST_CASE("a document refused by hanging up goes event by event on the next connection") {
  Window window(kRoomy);
  window.add({storedEvent(1), storedEvent(2)});
  window.refuse(nextOf(window).at(0), "one is bad");
  window.restart(kRoomy.parcel_bytes);
  window.add({storedEvent(1), storedEvent(2), storedEvent(3), storedEvent(4)});
  CHECK(acceptAll(window) == std::vector<Sequences>{{1}, {2}, {3, 4}});
}

TEST_CASE("documents of a size that has passed do not wait for each other, up to a bound") {
  Window window({1 << 20, 2, 1 << 16, 5000});
  for (Sequence sequence = 10; sequence < 30; ++sequence) {
    window.add({storedEvent(sequence, "shipped", 1000)});
  }
  window.accept(nextOf(window).at(0));
  window.takeProgress();
  int unanswered = 0;
  while (!nextOf(window).empty()) ++unanswered;
  CHECK(unanswered == 3);
}

TEST_CASE("against a hidden size limit, whatever fits arrives once and in order") {
  for (std::uint64_t seed = 0; seed < 30; ++seed) {
    CAPTURE(seed);
    Random random(seed);
    const std::size_t hidden_limit = 1000 + random.below(3000);
    Window window(kRoomy);
    std::deque<Parcel> on_the_way;
    Sequences fitting, arrived, oversize, refused;
    constexpr Sequence kCount = 150;
    Sequence added = 0;
    for (Sequence position = 0; position < kCount;) {
      for (auto burst = random.below(12); burst > 0 && added < kCount; --burst) {
        const bool huge = random.chance(0.05);
        window.add({storedEvent(++added, random.chance(0.9) ? "a" : "b", huge ? 5000 : 300)});
        (huge ? oversize : fitting).push_back(added);
      }
      while (auto parcel = window.next(test::at(0))) on_the_way.push_back(*parcel);
      for (; !on_the_way.empty() && random.chance(0.7); on_the_way.pop_front()) {
        const Parcel& parcel = on_the_way.front();
        if (parcel.payload.size() > hidden_limit) {
          window.refuseAsTooLarge(parcel.first, "too large");
        } else {
          std::ranges::copy(sequencesIn(parcel), std::back_inserter(arrived));
          window.accept(parcel.first);
        }
      }
      const store::Progress progress = window.takeProgress();
      position = std::max(position, progress.position);
      for (const store::Refusal& refusal : progress.refusals) refused.push_back(refusal.sequence);
    }
    CHECK(arrived == fitting);
    CHECK(refused == oversize);
  }
}

TEST_CASE("after a refusal for size, documents shrink") {
  Window window({1 << 20, 8, 1 << 16, 1 << 18});
  for (Sequence sequence = 1; sequence <= 14; ++sequence) {
    window.add({storedEvent(sequence, "shipped", 1000)});
  }
  window.refuseAsTooLarge(nextOf(window).at(0), "too large");
  const auto parcels = acceptAll(window);
  REQUIRE(parcels.size() == 10);
  CHECK(parcels.back() == Sequences{12, 13, 14});
}

TEST_CASE("a window with enough waiting asks for no more") {
  Window window(kRoomy);
  window.add({storedEvent(1, "shipped", window.room())});
  CHECK(window.room() == 0);
  nextOf(window);
  CHECK(window.room() > 0);
}

}  // namespace
}  // namespace edge::transport
