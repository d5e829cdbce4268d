#include "edge-agent/api/viewer.h"

#include <fnmatch.h>
#include <nlohmann/json.hpp>

#include <algorithm>
#include <utility>

#include "core/error.h"
#include "core/recording/format.h"

namespace edge::api {
namespace {

bool holdsTag(std::span<const Value> values, const Epc& tag) {
  return std::ranges::any_of(values, [&](const Value& value) {
    if (value.kind() == Kind::kList) return holdsTag(value.list(), tag);
    return value.kind() == Kind::kEpc && value.epc() == tag;
  });
}

/// In what is published, a tag is text in any of its spellings.
bool spellsTag(const Json& json, const Epc& tag) {
  if (json.is_structured()) {
    return std::any_of(json.begin(), json.end(),
                       [&](const Json& part) { return spellsTag(part, tag); });
  }
  try {
    return json.is_string() && Epc::parse(json.get_ref<const std::string&>()) == tag;
  } catch (const Error&) {
    return false;
  }
}

/// Roughly what a copy keeps alive.
std::size_t bytesHeldBy(std::span<const Value> values) {
  std::size_t bytes = values.size_bytes();
  for (const Value& value : values) {
    if (value.kind() == Kind::kList) bytes += value.list().size_bytes();
    if (value.kind() == Kind::kText) bytes += value.text().size();
  }
  return bytes;
}

}  // namespace

bool Viewer::wants(std::string_view stream) const {
  return std::ranges::any_of(wish_.patterns, [name = std::string(stream)](const auto& pattern) {
    return ::fnmatch(pattern.c_str(), name.c_str(), FNM_CASEFOLD) == 0;
  });
}

bool Viewer::findRoom(std::size_t bytes) {
  if (waiting_bytes_ >= kMostWaitingBytes) {
    ++dropped_;
    return false;
  }
  waiting_bytes_ += sizeof(Item) + bytes;
  return true;
}

void Viewer::offer(const Event& event, const std::shared_ptr<const Schema>& schema,
                   const Calendar& calendar) {
  if (wish_.tag && !holdsTag(event.fields, *wish_.tag)) return;
  const std::lock_guard lock(mutex_);
  if (!findRoom(bytesHeldBy(event.fields))) return;
  waiting_.emplace_back(Row{OwnedEvent::copyOf(event), schema, calendar});
}

void Viewer::offer(std::string line) {
  const std::lock_guard lock(mutex_);
  if (findRoom(line.size())) waiting_.emplace_back(std::move(line));
}

Viewer::Lines Viewer::take() {
  std::unique_lock lock(mutex_);
  std::vector<Item> items = std::exchange(waiting_, {});
  Lines taken{.dropped = std::exchange(dropped_, 0)};
  waiting_bytes_ = 0;
  lock.unlock();

  for (Item& item : items) {
    if (const Row* row = std::get_if<Row>(&item)) {
      taken.lines.push_back(recording::formatEvent(row->event.view(), *row->schema, row->calendar));
    } else if (auto& line = std::get<std::string>(item);
               !wish_.tag || spellsTag(Json::parse(line), *wish_.tag)) {
      taken.lines.push_back(std::move(line));
    }
  }
  return taken;
}

}  // namespace edge::api
