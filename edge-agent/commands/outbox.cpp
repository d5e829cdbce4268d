#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <charconv>

#include "core/log.h"
#include "core/text.h"
#include "edge-agent/commands/commands.h"
#include "edge-agent/line_printer.h"
#include "edge-agent/outbox/listing.h"
#include "store/requests.h"

namespace edge::commands {
namespace {

using outbox::Pile;
using store::Request;

constexpr std::array<std::string_view, 6> kOutboxActions{"summary", "list",    "export",
                                                         "retry",   "discard", "repair"};

struct OutboxOptions {
  Pile pile() const { return undelivered ? Pile::kUndelivered : Pile::kSetAside; }
  outbox::Style style() const { return json ? outbox::Style::kJson : outbox::Style::kText; }

  std::string site_file;
  std::string action = "summary";
  std::string uplink;
  std::string name;
  std::string ids;
  bool undelivered = false;
  bool all = false;
  bool json = false;
};

/// Takes "7" or "7-12".
void selectIds(std::string_view text, store::Selection& selection) {
  const auto read = [](std::string_view digits, std::int64_t& id) {
    const auto [end, failure] = std::from_chars(digits.begin(), digits.end(), id);
    return failure == std::errc() && end == digits.end() && id > 0;
  };
  const std::size_t dash = text.find('-');
  if (!read(text.substr(0, dash), selection.first_id) ||
      !read(dash == std::string_view::npos ? text : text.substr(dash + 1), selection.last_id) ||
      selection.last_id < selection.first_id) {
    throw Error(fmt::format("--id: {} is no id or range, such as 7 or 7-12", quote(text)));
  }
}

store::Selection selectionIn(const OutboxOptions& options) {
  store::Selection selection{.uplink = options.uplink, .name = options.name};
  for (const std::string& name : {options.uplink, options.name}) {
    if (!name.empty() && !isPublishableName(name))
      throw Error(fmt::format("{} cannot be the name of an uplink or a rule", quote(name)));
  }
  if (!options.ids.empty()) selectIds(options.ids, selection);
  return selection;
}

Request::Action changeAskedFor(const OutboxOptions& options) {
  if (options.action == "retry") {
    if (options.undelivered) throw Error("undelivered messages are retried by themselves");
    return Request::Action::kRetry;
  }
  const bool narrowed = !options.name.empty() || !options.ids.empty();
  if (!options.all && !narrowed && options.uplink.empty())
    throw Error("say what to discard: --id, --name, --uplink or --all");
  if (!options.undelivered) return Request::Action::kDiscard;
  if (narrowed && !options.uplink.empty()) {
    throw Error(
        "an uplink's undelivered messages go all together; leave out --uplink to discard "
        "some for every uplink");
  }
  return Request::Action::kDiscardUndelivered;
}

void changeStore(const Site& site, const Request& request) {
  store::haveCarriedOut(request, {outbox::addressOf(site), site.agent_id, {}, site.store});
}

void retryOrDiscard(const Site& site, const OutboxOptions& options) {
  Request request{changeAskedFor(options), selectionIn(options)};
  const bool retries = request.action == Request::Action::kRetry;
  std::int64_t count = 0;
  std::int64_t left = 0;
  std::int64_t last_id = 0;
  {
    outbox::Contents contents(site);
    const std::vector<std::string> uplinks = contents.uplinks();
    contents.forEach(options.pile(), request.selection, [&](const outbox::Entry& entry) {
      const bool has_uplink = std::ranges::find_first_of(uplinks, entry.uplinks) != uplinks.end();
      ++(retries && !has_uplink ? left : count);
      last_id = entry.id;
    });
  }
  // What comes later, such as a retried message that is refused again, is not meant.
  request.selection.last_id = last_id;
  if (count > 0) changeStore(site, request);
  if (left > 0) log::warning("{} stay set aside: they are invalid, or their uplink is gone", left);
  const char* done = retries ? "retried" : "discarded";
  printLine(options.json ? fmt::format(R"({{"{}":{}}})", done, count)
                         : fmt::format("{} {}", count, done));
}

void repairStore(const Site& site, const OutboxOptions& options) {
  const store::Address address = outbox::addressOf(site);
  const auto before = store::Repair::reports(address);
  changeStore(site, {Request::Action::kVerify});
  const auto after = store::Repair::reports(address);
  const bool repaired = after.size() > before.size();
  if (options.json) {
    printLine(fmt::format(R"({{"repaired":{}}})", repaired));
  } else {
    printLine(repaired ? after.back() : "the store is sound");
  }
}

void showMessages(const Site& site, const OutboxOptions& options) {
  const store::Selection selection = selectionIn(options);
  outbox::Contents contents(site);
  if (options.action == "summary") {
    outbox::printSummary(contents, selection, options.style());
  } else if (options.action == "export") {
    contents.forEach(options.pile(), selection, outbox::printExport);
  } else {
    contents.forEach(options.pile(), selection,
                     [&](const outbox::Entry& entry) { printEntry(entry, options.style()); });
  }
}

int runOutboxAction(const OutboxOptions& options) try {
  if (std::ranges::count(kOutboxActions, options.action) == 0) {
    throw Error(fmt::format("there is no action {}{}", quote(options.action),
                            didYouMean(options.action, kOutboxActions)));
  }
  const Site site = Site::load(options.site_file);
  if (options.action == "retry" || options.action == "discard") {
    retryOrDiscard(site, options);
  } else if (options.action == "repair") {
    repairStore(site, options);
  } else {
    showMessages(site, options);
  }
  return 0;
} catch (const store::Damage& damage) {
  throw Error(fmt::format("{}; `edge-agent outbox {} repair` saves what can be read", damage.what(),
                          options.site_file));
}

}  // namespace

void declareOutbox(Command command) {
  auto options = std::make_shared<OutboxOptions>();
  command.add("SITE", options->site_file, "The site file");
  command.add("[ACTION]", options->action,
              "summary (the default), list, export, retry, discard or repair");
  command.add("--undelivered", options->undelivered,
              "Messages that wait for an uplink, rather than those set aside");
  command.add("--uplink", options->uplink, "Only those of this uplink");
  command.add("--name", options->name, "Only those of this rule or stream");
  command.add("--id", options->ids, "Only this one, or a range such as 7-12");
  command.add("--all", options->all, "Lets discard take them all");
  command.add("--json", options->json, "Print JSON");
  command.onRun([options] { return runOutboxAction(*options); });
}

}  // namespace edge::commands
