#include <fmt/core.h>

#include <filesystem>

#include "core/clock.h"
#include "edge-agent/commands/commands.h"
#include "edge-agent/commission/guide.h"
#include "edge-agent/commission/rehearsal.h"
#include "edge-agent/commission/report.h"
#include "edge-agent/new_file.h"
#include "edge-agent/stop_signal.h"

namespace edge::commands {
namespace {

struct CommissionArguments {
  std::string site_file;
  std::string tag;
  std::string out;
  commission::Scope scope;
  std::optional<Duration> pace;
};

/// "commission-dc1-20260302T081501Z.txt".
std::string reportName(const Site& site, Time utc) {
  std::string date = formatTime(utc);
  date.erase(date.find('.'));
  std::erase_if(date, [](char letter) { return letter == '-' || letter == ':'; });
  return fmt::format("commission-{}-{}Z.txt", site.agent_id, date);
}

int commissionSite(const CommissionArguments& arguments) {
  using namespace commission;
  const StopSignal stop;
  const Site site = Site::load(arguments.site_file);
  if (site.readers.size() == 0) {
    throw Error(arguments.site_file + ": there are no [readers] to commission");
  }
  const Plan plan(site, arguments.scope);
  checkRehearsable(plan);
  if (arguments.pace && *arguments.pace < 1s) throw Error("--pace must be at least 1s");
  const Epc tag = arguments.tag.empty() ? Epc() : Epc::parse(arguments.tag);
  Guide guide(site, plan, {tag, arguments.pace}, stop.token());

  // A report that cannot be saved is found out before the walk rather than after it.
  const Time utc = currentUtc();
  const std::string file = arguments.out.empty() ? reportName(site, utc) : arguments.out;
  writeNewFile(file, "");
  std::filesystem::remove(file);

  const Notes notes = guide.run();
  const Diagnosis diagnosis = diagnose(plan, notes);
  Terminal::say("\n" + summaryOf(plan, notes, diagnosis));
  writeNewFile(file, reportOf(site, utc, plan, notes, diagnosis));
  Terminal::say("The report is in " + file);
  return hasPassed(notes, diagnosis) ? 0 : 1;
}

}  // namespace

void declareCommission(Command command) {
  const auto arguments = std::make_shared<CommissionArguments>();
  command.add("SITE", arguments->site_file, "The site file");
  command.add("--only", arguments->scope.only, "Only these zones, portals and outputs");
  command.add("--skip", arguments->scope.skip, "Leave out antennas, walks or outputs");
  command.add("--tag", arguments->tag, "The test tag's EPC, instead of holding it up");
  command.add("--pace", arguments->pace, "End each step after this long, without Enter");
  command.add("--out", arguments->out, "A new file for the report");
  command.onRun([arguments] { return commissionSite(*arguments); });
}

}  // namespace edge::commands
