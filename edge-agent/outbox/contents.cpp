#include "edge-agent/outbox/contents.h"

#include <fmt/core.h>

#include "store/format.h"
#include "transport/lane.h"

namespace edge::outbox {
namespace {

constexpr std::size_t kBytesAtOnce = std::size_t{512} << 10;

store::Address readableStoreOf(const Site& site) {
  store::Address address = addressOf(site);
  store::Database database(address.file(), store::Database::Access::kRead);
  const std::int64_t format = store::checkFormat(database);
  if (format == 0) database.failAsDamaged("it has no tables");
  store::checkOwner(database, format, site.agent_id);
  if (format < store::kFormat) database.fail("it has an older format; run the agent to upgrade it");
  return address;
}

}  // namespace

store::Address addressOf(const Site& site) {
  store::Address address{site.data_dir};
  if (!std::filesystem::exists(address.file())) {
    throw Error(fmt::format("{}: there is no store yet; `run` makes it", address.file().string()));
  }
  return address;
}

Contents::Contents(const Site& site) : reader_(readableStoreOf(site)), state_(reader_.state()) {
  for (const Setting& table : site.settings["uplinks"].namedEntries()) {
    lanes_[table.name()] =
        std::make_shared<transport::Lane>(table, transport::Uplink::Context{site.agent_id});
  }
}

std::vector<std::string> Contents::uplinks() const {
  std::vector<std::string> names;
  names.reserve(state_.positions.size());
  for (const auto& [name, position] : state_.positions) names.push_back(name);
  return names;
}

void Contents::checkUplink(const std::string& uplink) {
  if (state_.positions.contains(uplink) || !reader_.setAside({.uplink = uplink}, 1).empty()) return;
  throw Error(
      fmt::format("the store has no uplink {}{}", quote(uplink), didYouMean(uplink, uplinks())));
}

void Contents::forEach(Pile pile, const store::Selection& selection,
                       const std::function<void(const Entry&)>& take) {
  if (!selection.uplink.empty()) checkUplink(selection.uplink);
  if (pile == Pile::kSetAside) {
    forEachSetAside(selection, take);
  } else {
    forEachUndelivered(selection, take);
  }
}

void Contents::forEachSetAside(store::Selection rest,
                               const std::function<void(const Entry&)>& take) {
  while (true) {
    std::vector<store::SetAsideMessage> found = reader_.setAside(rest, kBytesAtOnce);
    if (found.empty()) return;
    for (store::SetAsideMessage& aside : found) {
      Entry entry{aside.id, aside.time, {}, std::move(aside.message)};
      if (!aside.uplink.empty()) entry.uplinks.push_back(aside.uplink);
      take(entry);
    }
    rest.first_id = found.back().id + 1;
  }
}

void Contents::forEachUndelivered(const store::Selection& selection,
                                  const std::function<void(const Entry&)>& take) {
  const store::Sequence last = std::min(selection.last_id, state_.extent.last);
  for (store::Sequence done = std::max(selection.first_id - 1, state_.delivered()); done < last;) {
    std::vector<store::StoredMessage> found = reader_.after("", done, kBytesAtOnce);
    if (found.empty()) return;
    done = found.back().sequence;
    for (store::StoredMessage& stored : found) {
      if (stored.sequence > last) return;
      if (!selection.name.empty() && selection.name != stored.message.name) continue;
      std::vector<std::string> waiting = uplinks();
      std::erase_if(waiting, [&](const std::string& uplink) {
        return (!selection.uplink.empty() && uplink != selection.uplink) ||
               !waitsFor(stored, uplink);
      });
      // With no uplink at all, messages are kept for the next one.
      if (!waiting.empty() || state_.positions.empty())
        take({stored.sequence, stored.time, std::move(waiting), std::move(stored.message)});
    }
  }
}

bool Contents::waitsFor(const store::StoredMessage& stored, const std::string& uplink) const {
  if (stored.sequence <= state_.position(uplink)) return false;
  if (!stored.only_for.empty() && stored.only_for != uplink) return false;
  const auto lane = lanes_.find(uplink);
  return lane == lanes_.end() || lane->second->selection().takes(stored.message);
}

}  // namespace edge::outbox
