#include "readers/lines/options.h"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <utility>

#include "core/text.h"
#include "readers/link/endpoint.h"

namespace edge::readers::lines {
namespace {

using FieldKind = LineFormat::Kind;

constexpr std::array<std::string_view, 5> kReadFields{"epc", "antenna", "rssi", "count", "tid"};

void checkReadFormat(const LineFormat& format, const Setting& given) {
  for (const LineFormat::Field& field : format.fields()) {
    if (field.name.empty() || std::ranges::count(kReadFields, field.name) > 0) continue;
    given.fail(fmt::format("a read has no field {} (it has: {}); write {{}} to skip it",
                           quote(field.name), fmt::join(kReadFields, ", ")));
  }
  if (std::ranges::count(format.fields(), "epc", &LineFormat::Field::name) == 0) {
    given.fail("must have {epc}, unless the lines go to a 'stream'");
  }
}

void parseDestination(const Setting& table, Options& options) {
  const Setting format = table["format"];
  const Setting stream = table["stream"];
  if (stream && !format) stream.fail("needs a format that names its fields, such as \"{code}\"");
  options.format = format ? format.parsedBy(LineFormat::parse) : LineFormat::parse("{epc}");
  if (!stream) return checkReadFormat(options.format, format);

  options.stream = stream.text();
  if (!isPublishableName(options.stream)) stream.fail("must be the name of a declared stream");
  for (const std::string_view taken : {"time", "stream"}) {
    if (std::ranges::count(options.format.fields(), taken, &LineFormat::Field::name) > 0) {
      format.fail(fmt::format("every event has a '{}' of its own; use another name", taken));
    }
  }
}

bool canFill(FieldKind given, Kind declared) {
  switch (given) {
    case FieldKind::kText:
      return declared == Kind::kText || declared == Kind::kTime || declared == Kind::kDuration;
    case FieldKind::kNumber:
      return declared == Kind::kInteger || declared == Kind::kReal || declared == Kind::kDuration;
    case FieldKind::kEpc:
      return declared == Kind::kEpc;
  }
  return false;
}

std::string adviceFor(const std::string& name, Kind declared) {
  if (canFill(FieldKind::kText, declared)) return fmt::format("write {{{}}}", name);
  if (canFill(FieldKind::kNumber, declared)) return fmt::format("write {{{}:number}}", name);
  if (canFill(FieldKind::kEpc, declared)) return fmt::format("write {{{}:epc}}", name);
  return "a line cannot give that";
}

}  // namespace

Options Options::parse(const Setting& table) {
  table.allowOnly({"driver", "format", "stream", "gs1", "first_antenna", "ignore", "on_connect",
                   "poll", "interval", "line_gap", "timeout"},
                  {link::kNetworkKeys, net::SerialSettings::kKeys});
  Options options{.table = table};
  parseDestination(table, options);
  if (const Setting given = table["gs1"]) options.gs1 = given.boolean();
  if (const Setting given = table["first_antenna"]) {
    options.first_antenna = static_cast<int>(given.integer(0, 1));
  }
  for (const Setting& item : table["ignore"].items()) {
    if (options.ignore.emplace_back(item.text()).empty()) item.fail("would ignore every line");
  }
  if (const Setting given = table["on_connect"]) options.on_connect = given.text();
  if (const Setting given = table["poll"]) options.poll = given.text();
  if (table["listen"]) options.hail = std::exchange(options.on_connect, "") + options.poll;
  if (const Setting given = table["interval"]) {
    if (options.poll.empty()) given.fail("needs a 'poll' to send");
    options.interval = given.duration(10ms, 1h);
  }
  if (const Setting given = table["line_gap"]) options.line_gap = given.duration(5ms, 10s);
  if (const Setting given = table["timeout"]) options.timeout = given.duration(100ms, 24h);
  return options;
}

void Options::checkStream(const Catalog& catalog) const {
  if (stream.empty()) return;
  const std::optional<StreamId> found = catalog.find(stream);
  if (!found || catalog.isBuiltIn(*found)) {
    table["stream"].fail(fmt::format("no rule file has CREATE STREAM {}", stream));
  }
  const Schema& schema = catalog[*found];
  for (const LineFormat::Field& field : format.fields()) {
    if (field.name.empty()) continue;
    const std::optional<std::size_t> position = schema.find(field.name);
    if (!position) {
      table["format"].fail(fmt::format("the stream {} has no field {}", stream, quote(field.name)));
    }
    const Type type = schema.fields[*position].type;
    if (canFill(field.kind, type.kind)) continue;
    table["format"].fail(fmt::format("{}.{} is {}; {}", stream, field.name, typeName(type),
                                     adviceFor(field.name, type.kind)));
  }
  for (const Field& declared : schema.fields) {
    const auto fills = [&](std::string_view name) {
      return equalsIgnoringCase(name, declared.name);
    };
    if (!declared.required || fills("reader") ||
        std::ranges::any_of(format.fields(), fills, &LineFormat::Field::name)) {
      continue;
    }
    table["format"].fail(fmt::format("{}.{} is NOT NULL; {}", stream, declared.name,
                                     adviceFor(declared.name, declared.type.kind)));
  }
}

bool Options::ignores(std::string_view line) const {
  return std::ranges::any_of(ignore,
                             [&](const std::string& start) { return line.starts_with(start); });
}

}  // namespace edge::readers::lines
