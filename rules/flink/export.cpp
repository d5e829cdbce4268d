#include "rules/flink/export.h"

#include <absl/strings/str_replace.h>
#include <fmt/core.h>

#include <algorithm>
#include <ranges>
#include <set>

#include "core/text.h"
#include "rules/expression/function.h"
#include "rules/flink/streams.h"
#include "rules/plan/planner.h"
#include "rules/syntax/parser.h"

namespace edge::rules::flink {
namespace {

constexpr std::string_view kSetAsideSink = "set-aside";

constexpr std::string_view kPreamble =
    R"(-- Written by `edge-agent export flink`, for the SQL client of Flink 2.2.
-- It gives each rule's rows, without its actions and without `uncertain`.

SET 'table.local-time-zone' = 'UTC';
-- Lets all rules share one reading and decoding of the lines.
SET 'table.optimizer.reuse-optimize-block-with-digest-enabled' = 'true';

)";

/// The format is JSON unless the user names one.
Sql optionsSql(std::vector<Option> options, std::string_view rule) {
  if (std::ranges::none_of(
          options, [](auto& it) { return it.key == "format" || it.key == "value.format"; })) {
    options.push_back({"format", "json"});
  }
  std::vector<Sql> lines;
  if (std::ranges::count(options, "connector", &Option::key) == 0) {
    lines.emplace_back("  -- Name a connector here.\n  'connector' = '?'");
  }
  for (const auto& [key, value] : options) {
    const std::string own =
        rule.empty() ? value : absl::StrReplaceAll(value, {{"{rule}", std::string(rule)}});
    lines.push_back(fmt::format("  '{}' = '{}'", absl::StrReplaceAll(key, {{"'", "''"}}),
                                absl::StrReplaceAll(own, {{"'", "''"}})));
  }
  return joined(lines, ",\n");
}

class ScriptWriter {
 public:
  ScriptWriter(const plan::Program& program, const Catalog& catalog, const Request& request)
      : program_(program), catalog_(catalog), request_(request) {
    for (std::size_t number = 0; number < catalog.size(); ++number) {
      const auto stream = static_cast<StreamId>(number);
      if (!isRule(stream) && isPublishableName(catalog[stream].name)) {
        views_[stream] = viewOf(catalog[stream]);
      }
    }
  }

  Export write() {
    const std::set<StreamId> wanted = wantedRules();
    const std::set<StreamId> needed = withWhatTheyRead(wanted);
    for (const plan::Rule& rule : program_.rules) {
      if (needed.contains(rule.stream)) add(rule, wanted.contains(rule.stream));
    }
    if (inserts_.empty()) return result_;
    std::vector<ForwardedStream> streams;
    for (const auto& [stream, compared] : compared_) {
      streams.push_back({&catalog_[stream], compared});
      result_.streams.push_back(catalog_[stream].name);
    }
    addSink(kSetAsideSink,
            {"`reason` STRING, `stream` STRING, `time` STRING, `agent` STRING, `run` STRING, `seq` "
             "STRING"},
            fmt::format("SELECT * FROM {}", kSetAsideView));
    result_.script =
        fmt::format("{}{}{}EXECUTE STATEMENT SET BEGIN\n{}\nEND;", kPreamble,
                    streamStatements(streams, optionsSql(request_.source, ""), request_.lag),
                    statements_, joined(inserts_, "\n\n"));
    return result_;
  }

 private:
  bool isRule(StreamId stream) const {
    // The planner adds the rules' streams last.
    return indexOf(stream) + program_.rules.size() >= catalog_.size();
  }

  std::set<StreamId> wantedRules() const {
    std::set<StreamId> wanted;
    std::vector<std::string> names;
    for (const plan::Rule& rule : program_.rules) {
      names.push_back(catalog_[rule.stream].name);
      if (request_.rules.empty()) wanted.insert(rule.stream);
    }
    for (const std::string& name : request_.rules) {
      const std::optional<StreamId> stream = catalog_.find(name);
      if (!stream || !isRule(*stream)) {
        throw Error(fmt::format("there is no rule {}{}", quote(name), didYouMean(name, names)));
      }
      wanted.insert(*stream);
    }
    return wanted;
  }

  std::set<StreamId> withWhatTheyRead(std::set<StreamId> rules) const {
    for (const plan::Rule& rule : std::views::reverse(program_.rules)) {
      const auto is_needed = [&](StreamId reader) { return rules.contains(reader); };
      if (std::ranges::any_of(program_.readers[indexOf(rule.stream)], is_needed)) {
        rules.insert(rule.stream);
      }
    }
    return rules;
  }

  void add(const plan::Rule& rule, bool has_sink) {
    const Schema& schema = catalog_[rule.stream];
    try {
      if (schema.name == kSetAsideSink) throw Refusal{rule.where, "a sink has this name already"};
      const RuleWriter writer(rule, program_, catalog_, views_);
      views_[rule.stream] = writer.result();
      steps_[rule.stream] = writer.steps();
      for (const StreamId feed : program_.feeds[indexOf(rule.stream)]) {
        compared_[feed] = compared_[feed] || writer.comparesEpcs();
      }
    } catch (const Refusal& refusal) {
      const Location& where = refusal.where.source ? refusal.where : rule.where;
      result_.refusals.emplace_back(
          Error(where, fmt::format("rule {}: {}", quote(schema.name), refusal.why)).what());
      return;
    }
    if (!has_sink) return;
    addSinkOf(rule.stream);
    if (!rule.actions.empty()) result_.with_actions.push_back(schema.name);
  }

  /// Its rows have the fields of a recording's lines.
  void addSinkOf(StreamId stream) {
    const Schema& rule = catalog_[stream];
    std::vector<Sql> columns{"`stream` STRING"};
    std::vector<Sql> items{textLiteral(rule.name)};
    const auto add_column = [&](std::string_view name, std::string_view from, Type type) {
      columns.push_back(fmt::format("{} {}", backticked(name), sinkType(type)));
      items.push_back(toSink(backticked(from), type));
    };
    add_column("time", "$time", type::kTime);
    add_column("start", "$start", type::kTime);
    add_column("end", "$end", type::kTime);
    for (const Field& field : rule.fields) add_column(field.name, field.name, field.type);
    // Rules are numbered in the order they run, so each follows those that it reads.
    std::vector<Sql> steps;
    for (const StreamId needed : withWhatTheyRead({stream})) steps.push_back(steps_.at(needed));
    addSink(rule.name, columns,
            fmt::format("WITH\n{}\nSELECT {}\nFROM {}", joined(steps, ",\n"),
                        joined(items, ",\n  "), views_.at(stream).name));
  }

  void addSink(std::string_view name, const std::vector<Sql>& columns, const Sql& query) {
    statements_ += fmt::format("CREATE TEMPORARY TABLE `{}$sink` (\n  {}\n) WITH (\n{}\n);\n\n",
                               name, joined(columns), optionsSql(request_.sink, name));
    inserts_.push_back(fmt::format("INSERT INTO `{}$sink` {};", name, query));
  }

  const plan::Program& program_;
  const Catalog& catalog_;
  const Request& request_;
  std::map<StreamId, Rows> views_;
  /// The forwarded streams that are read, and whether the identity of their EPCs matters.
  std::map<StreamId, bool> compared_;
  std::map<StreamId, Sql> steps_;
  Sql statements_;
  std::vector<Sql> inserts_;
  Export result_;
};

}  // namespace

Export exportRules(std::span<const std::shared_ptr<const Source>> files, const Calendar& calendar,
                   const Request& request) {
  if (request.lag > kLongestInterval) throw Error("the lag can be at most 999 days");
  Catalog catalog;
  const plan::Program program = plan::planScript(syntax::parse(files), catalog, calendar);
  return ScriptWriter(program, catalog, request).write();
}

}  // namespace edge::rules::flink
