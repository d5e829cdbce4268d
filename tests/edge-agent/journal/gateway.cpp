#include "tests/edge-agent/journal/gateway.h"

#include <fmt/core.h>

#include "core/recording/parse.h"
#include "edge-agent/tables/table_files.h"
#include "store/outbox_reader.h"

namespace edge::test {

Gateway::Gateway(std::string_view rules, std::string_view more_site) {
  writeRules(rules);
  writeSite(more_site);
}

void Gateway::writeSite(std::string_view more_site) const {
  folder_.write("site.toml", std::string(R"(
    agent = { id = "gw", rules = "rules.sql", time_zone = "Europe/Berlin" }
    outputs.red = { port = "store:1" }
    zones.rack-a = { antennas = "store:1", timeout = "5s" }
    zones.rack-b = { antennas = "store:2", timeout = "5s" }
  )") + std::string(more_site));
}

void Gateway::takeStore(const std::filesystem::path& file) const {
  std::filesystem::create_directories(address().file().parent_path());
  std::filesystem::copy_file(file, address().file());
}

void Gateway::boot(Time utc) {
  const Site loaded = site();
  store_.emplace(store::Store::Options{address(), "gw", {{"plant"}}, loaded.store, 0}, counters);
  durable_ = std::make_unique<journal::DurablePipeline>(loaded, fmt::format("run{}", ++boots_),
                                                        static_cast<Results&>(*this), counters);
  store::HistoryReader history(address());
  warnings = durable_->recover(history, utc);
  const tables::TableReloader files(loaded, pipeline(), counters);
  pipeline().start(utc - pipeline().calendar().ahead());
  pipeline().onObservation(Health{pipeline().now(), "store", Health::kUp, ""});
  commit();
}

void Gateway::cutPower() {
  durable_.reset();
  store_.reset();
}

void Gateway::stop(double seconds) {
  pipeline().stop(at(seconds));
  store_->write(durable_->takeLastBatch(), at(seconds));
  cutPower();
}

void Gateway::reload() {
  const Site next = site();
  Pipeline::Plan plan = pipeline().plan(next);
  commit();
  store::HistoryReader history(address());
  const std::array health{Health{kLongAgo, "store", Health::kUp, ""}};
  warnings = durable_->switchTo(next, std::move(plan), health, &history);
  const tables::TableReloader files(next, pipeline(), counters);
  commit();
}

void Gateway::feed(double seconds, std::string_view stream, std::string_view members) {
  const std::string text =
      fmt::format(R"({{"stream":"{}","time":"{}",{}}})", stream, formatTime(at(seconds)), members);
  const auto line = recording::parseLine(text, pipeline().catalog(), pipeline().readers());
  if (const auto* read = std::get_if<Read>(&line)) {
    pipeline().onReads({read, 1});
  } else {
    pipeline().onObservation(std::get<Observation>(line));
  }
  advanceTo(seconds);
}

void Gateway::advanceTo(double seconds) {
  if (const auto reader = pipeline().readers().find("store")) {
    pipeline().onProgress(*reader, at(seconds));
  }
  pipeline().advanceTo(at(seconds));
  commit();
}

void Gateway::stepClock(Duration step) {
  pipeline().onObservation(ClockChange{pipeline().now(), ClockChange::What::kStep, step});
  commit();
}

void Gateway::commit(bool with_snapshot) {
  store::Batch batch = durable_->takeBatch(with_snapshot || store_->wantsSnapshot());
  if (batch.snapshot) snapshot_bytes = batch.snapshot->bytes.size();
  if (!batch.empty()) store_->write(std::move(batch), pipeline().now());
}

std::vector<Message> Gateway::messages(std::string_view name) const {
  std::vector<Message> found;
  for (auto& stored : store::OutboxReader(address()).after("", 0, std::size_t{1} << 30)) {
    if (stored.message.name == name) found.push_back(std::move(stored.message));
  }
  return found;
}

std::vector<Json> Gateway::sent(std::string_view name) const {
  std::vector<Json> bodies;
  for (const Message& message : messages(name)) bodies.push_back(Json::parse(message.body));
  return bodies;
}

std::string Gateway::told(std::string_view rule, const std::string& member) const {
  std::string text;
  for (const Json& alert : sent(rule)) {
    const Json& value = alert.at("data").at(member);
    text += fmt::format("{}{}{}", text.empty() ? "" : " ",
                        value.is_string() ? value.get<std::string>() : value.dump(),
                        alert.at("uncertain") == true ? "?" : "");
  }
  return text;
}

}  // namespace edge::test
