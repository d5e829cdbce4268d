#include "edge-agent/csv/sheet.h"

#include <boost/algorithm/string/split.hpp>
#include <fmt/core.h>

#include <algorithm>
#include <optional>
#include <tuple>
#include <utility>

#include "core/text.h"

namespace edge::csv {
namespace {

constexpr std::string_view kDelimiters = ",;\t|";

/// ItemTest writes its header as a comment, with commas whatever stands between the values.
Sheet::Row headingsIn(const Sheet::Row& fields) {
  Sheet::Row headings = fields;
  while (headings.back().empty()) headings.pop_back();
  if (headings.front().starts_with("//") || headings.front().starts_with("# ")) {
    const std::string first = headings.front().substr(2);
    headings.front() = first;
    if (headings.size() == 1 && std::cmp_less(std::ranges::count(first, ','), Records::kMostFields))
      boost::split(headings, first, [](char mark) { return mark == ','; });
  }
  for (std::string& heading : headings) heading = headingKey(withoutBlanks(heading));
  return headings;
}

/// Calls `take` for the rows that could be a header or come right below one. Gives the first fault.
std::string forTopRows(std::string_view text, char delimiter,
                       const std::function<void(const Records&)>& take) {
  if (text.find('\0') != std::string_view::npos) {
    throw Error("this is no text file; save it as \"CSV UTF-8\"");
  }
  std::string first_fault;
  Records records(text, delimiter);
  for (int row = 0; row <= Sheet::kMostRowsAboveHeader; ++row) {
    try {
      if (!records.next()) break;
      take(records);
    } catch (const Error& fault) {
      // In a title, or with the wrong delimiter, good quotes are out of place.
      if (first_fault.empty()) first_fault = fault.what();
    }
  }
  return first_fault;
}

}  // namespace

std::string headingKey(std::string_view heading) {
  std::string key = lowerCase(heading);
  std::ranges::replace_if(key, [](char letter) { return letter == ' ' || letter == '-'; }, '_');
  return key;
}

Sheet Sheet::withLikeliestHeader(std::string_view text,
                                 const std::function<std::ptrdiff_t(const Row&)>& score) {
  std::optional<Sheet> best;
  // The score, and then the width of the rows below, which tells ItemTest's delimiter.
  std::pair<std::ptrdiff_t, std::size_t> best_rank;
  std::string fault;
  for (const char delimiter : kDelimiters) {
    std::optional<Sheet> sheet;
    std::pair<std::ptrdiff_t, std::size_t> rank;
    const std::string first_fault = forTopRows(text, delimiter, [&](const Records& row) {
      if (!row.fields().front().starts_with("//"))
        rank.second = std::max(rank.second, row.fields().size());
      Row headings = headingsIn(row.fields());
      const std::ptrdiff_t points = score(headings);
      if (sheet && points <= rank.first) return;
      rank = {points, 0};
      sheet = Sheet{text, delimiter, row.line(), std::move(headings)};
    });
    if (fault.empty()) fault = first_fault;
    // A single column has no delimiter, so a mark in a value is not one.
    if (sheet && sheet->headings.size() == 1) rank.second = 0;
    if (sheet && (!best || rank > best_rank)) std::tie(best, best_rank) = std::tie(sheet, rank);
  }
  if (!best) throw Error(fault.empty() ? "the file is empty; it needs a header" : fault);
  return *best;
}

Sheet Sheet::fromFirstData(std::string_view text, const std::function<bool(const Row&)>& is_data) {
  Sheet best{text};
  std::size_t best_width = 0;
  for (const char delimiter : kDelimiters) {
    bool found = false;
    forTopRows(text, delimiter, [&](const Records& row) {
      if (found || !is_data(row.fields())) return;
      found = true;
      // Commas may be decimal ones, so any other delimiter that splits the row as well wins.
      if (best_width > 0 && row.fields().size() * 2 <= best_width) return;
      best_width = row.fields().size();
      best = {text, delimiter, row.line() - 1};
    });
  }
  if (best_width == 0) throw Error("no row has values in the columns that were given");
  return best;
}

void Sheet::forEachRow(const std::function<void(const Records&)>& take,
                       const std::function<void(const Records&, const Error&)>& on_fault) const {
  const auto repeats_header = [this](const Row& row) {
    if (headings.empty()) return false;
    if (row.front().starts_with("//") || headingKey(row.front()) == headings.front()) {
      return headingsIn(row) == headings;
    }
    return false;
  };
  Records records(text, delimiter);
  while (true) {
    try {
      if (!records.next()) return;
      if (records.line() > header_line && !repeats_header(records.fields())) take(records);
    } catch (const Error& error) {
      if (records.lastLine() > header_line) on_fault(records, error);
    }
  }
}

void Sheet::checkWidth(const Row& row, std::size_t last_place) const {
  std::size_t used = row.size();
  while (row[used - 1].empty()) --used;
  if (!headings.empty() && used > headings.size()) {
    throw Error(
        fmt::format("the row has {} values and the header {}; a value that holds {} must "
                    "stand between double quotes",
                    used, headings.size(), quote({&delimiter, 1})));
  }
  if (row.size() <= last_place) {
    throw Error(fmt::format("the row has only {} of {} values", row.size(),
                            std::max(headings.size(), last_place + 1)));
  }
}

}  // namespace edge::csv
