#include "store/requests.h"

#include "store/writer.h"
#include "tests/store/fixtures.h"

namespace edge::store {
namespace {

struct TwoUplinks : StoreFolder {
  TwoUplinks() {
    options.uplinks = std::vector<std::string>{"plant", "cloud"};
    store.emplace(options, counters).write({numbered(1, 4)}, test::at(0));
    store->commit({.progress = {{"plant", {3, {{2, "no"}, {3, "no"}}}}}}, test::at(1));
  }

  void carryOut(const Request& request) { store->commit({.requests = {request}}, test::at(2)); }

  std::string dueFor(const std::string& uplink) const {
    std::string bodies;
    for (const auto& stored :
         OutboxReader(options.address).after(uplink, store->position(uplink), 9999))
      bodies += stored.message.body;
    return bodies;
  }

  std::optional<Store> store;
};

TEST_CASE_FIXTURE(TwoUplinks, "a retry goes only to the uplink that refused, and only once") {
  const Request retry{Request::Action::kRetry, {.last_id = 1}};
  carryOut(retry);
  carryOut(retry);
  CHECK(dueFor("plant") == "42");
  CHECK(dueFor("cloud") == "1234");
  CHECK(store->health().set_aside == 1);
}

TEST_CASE_FIXTURE(TwoUplinks, "discarding one uplink's backlog leaves the other's") {
  carryOut({Request::Action::kDiscardUndelivered, {.last_id = 4, .uplink = "cloud"}});
  CHECK(dueFor("plant") == "4");
  CHECK(dueFor("cloud").empty());
  CHECK(counters["store.dropped.discarded"].total() == 4);
}

TEST_CASE_FIXTURE(TwoUplinks, "the sequence of a discarded message is not given again") {
  store->commit({.progress = {{"plant", {4}}}}, {});
  store->write({numbered(5, 6)}, {});
  carryOut({Request::Action::kDiscardUndelivered, {.first_id = 6}});
  store.reset();
  CHECK(store.emplace(options, counters).extent().last == 6);
  CHECK(dueFor("cloud") == "12345");
}

TEST_CASE_FIXTURE(TwoUplinks, "a request reaches the running writer, or the file when none runs") {
  {
    const Writer writer(*store, counters);
    haveCarriedOut({Request::Action::kDiscard, {.last_id = 1, .name = "rule"}}, options);
    CHECK(ask("SELECT count(*) FROM set_aside") == 1);
  }
  store.reset();
  haveCarriedOut({Request::Action::kDiscard}, options);
  CHECK(ask("SELECT count(*) FROM set_aside") == 0);
}

}  // namespace
}  // namespace edge::store
