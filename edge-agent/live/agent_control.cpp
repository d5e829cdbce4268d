// The part of Agent that other threads call.
#include <fmt/core.h>
#include <nlohmann/json.hpp>

#include "core/log.h"
#include "edge-agent/live/added_rules.h"
#include "edge-agent/live/agent.h"
#include "edge-agent/live/site_check.h"

namespace edge {
namespace {

void refuseWhatNeedsARestart(const Site& running, const Site& next) {
  const Setting agent = next.settings["agent"];
  if (next.agent_id != running.agent_id) agent["id"].fail("cannot change while the agent runs");
  if (next.data_dir.lexically_normal() != running.data_dir.lexically_normal()) {
    agent.fail("data_dir cannot change while the agent runs");
  }
  if (static_cast<bool>(next.settings["gateways"]) !=
      static_cast<bool>(running.settings["gateways"])) {
    throw Error("[gateways] cannot come or go while the agent runs");
  }
}

}  // namespace

std::shared_ptr<const Site> Agent::site() const {
  const std::lock_guard lock(site_mutex_);
  return site_;
}

void Agent::inspect(const std::function<void(const Pipeline&)>& look) {
  mailbox_.call([&] { look(pipeline()); });
}

Json Agent::status() {
  Json status;
  mailbox_.call([&] { status = currentStatus(); });
  return status;
}

bool Agent::changeTable(TableChange change) {
  using Result = tables::TableCommands::Outcome::Result;
  tables::TableCommands::Outcome outcome;
  mailbox_.call([&] {
    outcome = commands_.apply({.change = std::move(change)}, pipeline());
    handOver();
  });
  if (outcome.result == Result::kRefused) throw Error(Json::parse(outcome.ack.body).at("error"));
  if (!writer_->flush()) {
    throw Unavailable("the change is applied, but not yet stored: " + writer_->health().reason);
  }
  return outcome.result == Result::kApplied;
}

void Agent::reload() {
  std::optional<std::string> failure;
  try {
    reconfigure([this] { return loadSiteWithAddedRules(site()->settings.where().source->name); },
                [this] { reload_error_.reset(); });
  } catch (const std::exception& error) {
    failure = error.what();
    counters_["agent.reload_failures"].add();
    log::error("the reload failed, and the old set-up stays: {}", *failure);
  }
  if (!failure) return;
  try {
    mailbox_.call([&] {
      reload_error_ = failure;
      publishStatus();
    });
  } catch (const Error&) {
    log::debug("the agent stopped before its status could tell of the failed reload");
  }
}

void Agent::reconfigure(const std::function<Site()>& load, const std::function<void()>& keep) {
  const std::lock_guard lock(reload_mutex_);
  const auto next = std::make_shared<const Site>(load());
  refuseWhatNeedsARestart(*site(), *next);
  const SiteReport report = checkSite(*next);
  mailbox_.call([&] { switchTo(next, keep); });
  for (const std::string& warning : report.warnings) log::warning("{}", warning);
  log::info("reloaded the site (configuration {})", next->hash);
}

void Agent::switchTo(const std::shared_ptr<const Site>& site, const std::function<void()>& keep) {
  const ServiceManager::Reload reload(service_);
  Pipeline::Plan pipeline_plan = pipeline().plan(*site);
  Intake::Plan intake_plan = intake_.plan(*site, pipeline().readers());
  transport::Delivery::Plan delivery_plan = delivery_.plan(
      site->settings["uplinks"], publishedNames(*site, pipeline_plan.rules->engine()));
  keep();

  // Changed rules warm up from the journal, which must have all that the others were given.
  handOver();
  std::optional<store::HistoryReader> history;
  try {
    if (writer_->flush()) history.emplace(store::Address{site->data_dir});
  } catch (const Error& error) {
    log::warning("changed rules start empty: {}", error.what());
  }
  std::vector<Health> health;
  for (const auto& [source, latest] : intake_.health()) health.push_back(latest);

  tables_.reset();
  delivery_.switchTo(std::move(delivery_plan));
  for (const std::string& warning :
       durable_.switchTo(*site, std::move(pipeline_plan), health, history ? &*history : nullptr)) {
    log::warning("{}", warning);
  }
  {
    const std::lock_guard lock(site_mutex_);
    site_ = site;
  }
  writer_->setLimits(site->store);
  intake_.switchTo(std::move(intake_plan));
  takeUpSite();
  joinSiteTier();
  handOver();
  counters_["agent.reloads"].add();
  publishStatus();
}

}  // namespace edge
