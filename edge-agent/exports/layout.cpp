#include "edge-agent/exports/layout.h"

#include <fmt/format.h>

#include <algorithm>
#include <charconv>
#include <filesystem>
#include <map>

#include "core/text.h"
#include "edge-agent/exports/headings.h"

namespace edge::exports {
namespace {

using Row = csv::Sheet::Row;
/// From a field's name in lower case to what the user gave for it.
using Mapping = std::map<std::string, std::string>;

Mapping parseMapping(const Options& options) {
  Mapping mapping;
  for (const std::string_view pair : options.columns) {
    const std::size_t equals = pair.find('=');
    if (equals == std::string_view::npos || equals == 0 || equals + 1 == pair.size()) {
      throw Error(fmt::format("--columns: {} is not FIELD=HEADING or FIELD=NUMBER", quote(pair)));
    }
    mapping[lowerCase(csv::withoutBlanks(pair.substr(0, equals)))] =
        csv::withoutBlanks(pair.substr(equals + 1));
  }
  return mapping;
}

/// For a column that is given by its number, from 1.
std::optional<std::size_t> numberedPlace(std::string_view given) {
  std::size_t number = 0;
  const char* end = std::from_chars(given.data(), given.data() + given.size(), number).ptr;
  if (end != given.data() + given.size() || number == 0) return std::nullopt;
  return number - 1;
}

Layout blankLayout(StreamId stream, const Catalog& catalog) {
  Layout layout{.stream = stream};
  for (Field field : catalog[stream].fields) {
    // These have defaults.
    if (stream == stream::kRead && field.name == "antenna") field.required = false;
    if (catalog.isBuiltIn(stream) && field.name == "reader") field.required = false;
    layout.columns.push_back({std::move(field)});
  }
  return layout;
}

/// What the rows could be, as yet without places.
std::vector<Layout> candidatesFor(const std::string& path, const Context& context) {
  const Catalog& catalog = context.catalog;
  std::vector<StreamId> streams{stream::kRead, stream::kReading, stream::kInput, stream::kHealth};
  for (const std::string& name : catalog.names()) {
    const StreamId stream = *catalog.find(name);
    if (!catalog.isBuiltIn(stream) && !catalog[stream].has_span) streams.push_back(stream);
  }
  const std::string& wanted = context.options.stream;
  const auto named =
      catalog.find(wanted.empty() ? std::filesystem::path(path).stem().string() : wanted);
  if (named && std::ranges::count(streams, *named) > 0) {
    streams = {*named};
  } else if (!wanted.empty()) {
    throw Error(fmt::format("--stream: {} is not read, reading, input, health or a declared stream",
                            quote(wanted)));
  }
  std::vector<Layout> candidates;
  candidates.reserve(streams.size() + 1);
  for (const StreamId stream : streams) candidates.push_back(blankLayout(stream, catalog));
  if (std::ranges::count(streams, stream::kReading) > 0) {
    Layout& wide = candidates.emplace_back(Layout{.stream = stream::kReading});
    wide.has_sensor_columns = true;
    for (const Setting& sensor : context.site.settings["sensors"].entries()) {
      wide.columns.push_back({{sensor.name(), {Kind::kReal}}});
    }
  }
  return candidates;
}

/// Leaves the candidates that have every field of the mapping.
void narrowDown(std::vector<Layout>& candidates, const Mapping& mapping) {
  for (const auto& entry : mapping) {
    const std::string& field = entry.first;
    if (field == "time" || field == "date") continue;
    std::vector<std::string> known{"time", "date"};
    std::erase_if(candidates, [&](const Layout& layout) {
      for (const Column& column : layout.columns) known.push_back(column.field.name);
      return std::ranges::none_of(layout.columns, [&](const Column& column) {
        return equalsIgnoringCase(column.field.name, field);
      });
    });
    if (!candidates.empty()) continue;
    throw Error(fmt::format("--columns: {} is no field of the stream, and no sensor of the site{}",
                            quote(field), didYouMean(field, known)));
  }
}

/// One row, taken for the header.
class Header {
 public:
  Header(const Row& headings, const Mapping& mapping) : headings_(headings), mapping_(mapping) {
    for (const std::string& heading : headings) bare_.push_back(bareHeading(heading));
  }

  /// Gives the layout its places.
  void place(Layout& layout, const Catalog& catalog) const {
    layout.time = find("time", true);
    layout.date = find("date", false);
    if (layout.date == layout.time) layout.date.reset();
    const bool usual = catalog.isBuiltIn(layout.stream) && !layout.has_sensor_columns;
    for (Column& column : layout.columns) column.place = find(column.field.name, usual);
  }

 private:
  std::optional<std::size_t> find(std::string_view field, bool by_usual_headings) const {
    if (const auto given = mapping_.find(lowerCase(field)); given != mapping_.end()) {
      const auto place = numberedPlace(given->second);
      return place ? place : findHeading(given->second);
    }
    if (const auto place = findHeading(field); place || !by_usual_headings) return place;
    for (const std::string_view heading : usualHeadings(field)) {
      if (const auto place = placeIn(bare_, heading)) return place;
    }
    return std::nullopt;
  }

  std::optional<std::size_t> findHeading(std::string_view heading) const {
    const auto place = placeIn(headings_, csv::headingKey(heading));
    return place ? place : placeIn(bare_, bareHeading(heading));
  }

  static std::optional<std::size_t> placeIn(const Row& row, std::string_view heading) {
    const auto found = std::ranges::find(row, heading);
    if (found == row.end()) return std::nullopt;
    return static_cast<std::size_t>(found - row.begin());
  }

  const Row& headings_;
  const Mapping& mapping_;
  Row bare_;
};

/// The first field that needs a column and has none, or else "". The time can come from --start.
std::string missingField(const Layout& layout) {
  for (const Column& column : layout.columns) {
    if (column.field.required && !column.place) return column.field.name;
  }
  if (std::ranges::any_of(layout.columns, [](const Column& any) { return any.place.has_value(); }))
    return "";
  return layout.columns.empty() ? "value" : layout.columns.front().field.name;
}

std::ptrdiff_t fitOf(const Layout& layout) {
  const auto placed = std::ranges::count_if(
      layout.columns, [](const Column& column) { return column.place.has_value(); });
  const std::ptrdiff_t complete = missingField(layout).empty() ? csv::Records::kMostFields : 0;
  return complete + placed + (layout.time ? 1 : 0);
}

/// Places every candidate under `headings`, and gives the first that fits best.
Layout& bestFit(std::vector<Layout>& candidates, const Row& headings, const Mapping& mapping,
                const Catalog& catalog) {
  const Header header(headings, mapping);
  for (Layout& layout : candidates) header.place(layout, catalog);
  return *std::ranges::max_element(candidates, {}, fitOf);
}

/// Tells a row of values from a title or a header, in a file whose columns are given by number.
bool holdsData(const Row& row, const Layout& layout) {
  const auto holds = [&](std::optional<std::size_t> place, bool digit) {
    return *place < row.size() && !row[*place].empty() &&
           (!digit || row[*place].find_first_of("0123456789") != std::string::npos);
  };
  if (layout.time && !holds(layout.time, true)) return false;
  return std::ranges::all_of(layout.columns, [&](const Column& column) {
    if (!column.place) return true;
    if (!column.field.required) return *column.place < row.size();
    return holds(column.place, !layout.time && column.field.type.kind != Kind::kText);
  });
}

/// Throws Error, without a location, unless the header settles every column.
void checkHeader(const Layout& layout, const std::vector<Layout>& candidates,
                 const Mapping& mapping, const Context& context) {
  const Row& headings = layout.sheet.headings;
  const auto check = [&](const std::string& field, std::optional<std::size_t> place) {
    const auto given = mapping.find(lowerCase(field));
    if (given != mapping.end() && (!place || *place >= headings.size())) {
      throw Error(fmt::format("the header has no column {}{}", quote(given->second),
                              didYouMean(given->second, headings)));
    }
    if (given != mapping.end() && numberedPlace(given->second)) return;
    if (place && std::ranges::count(headings, headings[*place]) > 1) {
      throw Error(fmt::format("the header has the column {} twice; give --columns {}=NUMBER",
                              quote(headings[*place]), field));
    }
  };
  check("time", layout.time);
  if (layout.date || mapping.contains("date")) check("date", layout.date);
  for (const Column& column : layout.columns) check(column.field.name, column.place);
  if (const std::string field = missingField(layout); !field.empty()) {
    throw Error(fmt::format(
        "no header names a column for {0}; say which holds what by heading or number, as in "
        "--columns time=1,{0}=2",
        field));
  }
  if (!layout.time && context.options.start.empty()) {
    throw Error(
        "no column holds the time; name it with --columns time=HEADING, or, for a summary that has "
        "none, give --start TIME");
  }
  for (const Layout& other : candidates) {
    if (other.stream == layout.stream || fitOf(other) < fitOf(layout)) continue;
    throw Error(fmt::format("the columns fit both {} and {}; give --stream NAME",
                            context.catalog[layout.stream].name,
                            context.catalog[other.stream].name));
  }
}

/// A column that was not recognised may hold a field that is then silently left at its default.
void warnOfMissedColumns(const std::string& path, const Layout& layout, const Context& context) {
  const auto placed = std::ranges::count_if(
      layout.columns, [](const Column& column) { return column.place.has_value(); });
  const auto used = placed + (layout.date ? 2 : 1);
  if (!layout.time || std::ssize(layout.sheet.headings) <= used) return;
  for (const Column& column : layout.columns) {
    const bool is_antenna = layout.stream == stream::kRead && column.field.name == "antenna";
    if (column.place || (!is_antenna && context.catalog.isBuiltIn(layout.stream))) continue;
    context.on_warning(
        fmt::format("{0}:{1}: no column is named {2}, so it is {3}; if one holds it, give "
                    "--columns {2}=HEADING",
                    path, layout.sheet.header_line, column.field.name, is_antenna ? "1" : "NULL"));
  }
}

}  // namespace

Layout Layout::of(const std::string& path, std::string_view text, const Context& context) {
  const Mapping mapping = parseMapping(context.options);
  std::vector<Layout> candidates = candidatesFor(path, context);
  narrowDown(candidates, mapping);
  Layout layout = bestFit(candidates, {}, mapping, context.catalog);
  const bool numbers_suffice =
      missingField(layout).empty() && (layout.time || !context.options.start.empty()) &&
      std::ranges::all_of(mapping, [](const auto& any) { return !!numberedPlace(any.second); });
  try {
    if (numbers_suffice) {
      layout.sheet =
          csv::Sheet::fromFirstData(text, [&](const Row& row) { return holdsData(row, layout); });
      return layout;
    }
    csv::Sheet sheet = csv::Sheet::withLikeliestHeader(text, [&](const Row& headings) {
      return fitOf(bestFit(candidates, headings, mapping, context.catalog));
    });
    layout = bestFit(candidates, sheet.headings, mapping, context.catalog);
    layout.sheet = std::move(sheet);
    checkHeader(layout, candidates, mapping, context);
    warnOfMissedColumns(path, layout, context);
    return layout;
  } catch (const Error& error) {
    throw Error(
        fmt::format("{}:{}: {}", path, std::max(layout.sheet.header_line, 1), error.what()));
  }
}

}  // namespace edge::exports
