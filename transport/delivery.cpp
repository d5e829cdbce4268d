#include "transport/delivery.h"

#include <algorithm>
#include <list>
#include <optional>
#include <thread>

#include "core/text.h"
#include "store/store.h"
#include "store/writer.h"
#include "transport/feed.h"
#include "transport/uplink.h"

namespace edge::transport {
namespace {

/// How long uplinks go on delivering at a stop. The rest is safe in the store.
constexpr Duration kStopGrace = 2s;

}  // namespace

/// An uplink and what it needs to run.
struct Lane {
  std::string name;
  std::unique_ptr<Uplink> uplink;
  Bell bell;
  std::optional<Feed> feed;
  std::thread thread;
};

struct Delivery::State {
  Context context;
  std::string status = "{}";
  // The writer rings the lanes' bells to its last commit, so it must go before they do.
  std::optional<store::Store> store;
  std::list<Lane> lanes;
  std::optional<store::Writer> writer;
};

Delivery::Delivery(const Setting& uplinks, Context context)
    : state_(new State{.context = std::move(context)}) {
  for (const Setting& table : uplinks.namedEntries()) {
    Lane& lane = state_->lanes.emplace_back();
    lane.name = table.name();
    lane.uplink = makeUplink(table, {state_->context.agent_id, state_->context.counters});
  }
}

Delivery::~Delivery() {
  if (state_->writer) state_->writer->flush();
  const auto deadline = Bell::Clock::now() + kStopGrace;
  for (Lane& lane : state_->lanes) {
    if (lane.feed) lane.feed->stop(deadline);
  }
  for (Lane& lane : state_->lanes) {
    if (lane.thread.joinable()) lane.thread.join();
  }
}

bool Delivery::hasUplinks() const { return !state_->lanes.empty(); }

void Delivery::start() {
  const Context& context = state_->context;
  store::Store::Options options{context.data_dir, context.agent_id, {}, context.max_store_bytes};
  for (Lane& lane : state_->lanes) {
    try {
      lane.uplink->prepare();
    } catch (const Error& error) {
      throw Error("uplink " + lane.name + ": " + error.what());
    }
    options.uplinks.push_back(lane.name);
  }

  store::Store& store = state_->store.emplace(options, context.counters);
  std::map<std::string, store::Sequence> positions;
  for (const Lane& lane : state_->lanes) positions[lane.name] = store.position(lane.name);
  store::Writer& writer = state_->writer.emplace(store, context.counters, [&lanes = state_->lanes] {
    for (Lane& lane : lanes) lane.bell.ring();
  });

  for (Lane& lane : state_->lanes) {
    lane.feed.emplace(Feed::Parts{lane.name, context.data_dir, positions[lane.name], writer,
                                  lane.bell, context.counters});
    lane.feed->setStatus(state_->status);
    lane.thread = std::thread([&lane] { lane.uplink->run(*lane.feed); });
  }
}

void Delivery::submit(std::vector<Message> messages) {
  for (Message& message : messages) {
    // A broker hangs up on a wildcard in a topic, and would do so at every retry.
    if (message.fault.empty() && !isPublishableName(message.name)) {
      message.fault = "the name " + quote(message.name) + " cannot be part of a topic";
    }
  }
  state_->writer.value().submit(std::move(messages));
}

void Delivery::setStatus(std::string status) {
  for (Lane& lane : state_->lanes) {
    if (lane.feed) lane.feed->setStatus(status);
  }
  state_->status = std::move(status);
}

std::size_t Delivery::connectedUplinks() const {
  return static_cast<std::size_t>(std::ranges::count_if(
      state_->lanes, [](const Lane& lane) { return lane.feed && lane.feed->connected(); }));
}

std::map<std::string, Delivery::UplinkState> Delivery::uplinkStates() const {
  std::map<std::string, UplinkState> states;
  for (const Lane& lane : state_->lanes) {
    states[lane.name] =
        lane.feed ? UplinkState{lane.feed->connected(), lane.feed->backlog()} : UplinkState{};
  }
  return states;
}

}  // namespace edge::transport
