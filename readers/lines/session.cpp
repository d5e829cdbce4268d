#include "readers/lines/session.h"

#include <fmt/core.h>

#include <algorithm>

#include "core/overloaded.h"
#include "readers/lines/line_decoder.h"

namespace edge::readers::lines {

bool holdsUsableLine(link::ByteView opening, const Options& options) {
  bool usable = false;
  const auto judge = [&](std::string_view line) {
    try {
      if (!usable && !options.ignores(line)) decodeLine(line, options);
      usable = true;
    } catch (const Error&) {
      // A banner or noise may come first.
      return;
    }
  };
  LineSplitter splitter(judge, [] {});
  splitter.add(opening);
  if (options.line_gap) splitter.endLine();
  return usable;
}

Session::Session(const Options& options, Reporter& reporter, Time connected)
    : options_(options),
      reporter_(reporter),
      splitter_([this](std::string_view line) { onLine(line); },
                [this] {
                  reporter_.drop(
                      now_, "oversized_line",
                      fmt::format("dropped a line of over {} bytes", LineSplitter::kLongestLine));
                }),
      output_(options.on_connect),
      now_(connected),
      last_byte_(connected),
      last_line_(connected),
      next_poll_(options.poll.empty() ? kNever : connected) {
  // One that must show life within a timeout is not up before it has.
  if (!options.timeout) reporter_.setState(connected, Health::kUp);
}

void Session::receive(link::ByteView bytes, Time now) {
  now_ = now;
  if (!bytes.empty()) last_byte_ = now;
  splitter_.add(bytes);
  if (now >= lineEndsAt()) splitter_.endLine();
  if (now >= next_poll_) {
    output_ += options_.poll;
    next_poll_ = now + options_.interval;
  }
  if (options_.timeout && now >= silentAt()) {
    failure_ = fmt::format("no usable line for {}", formatDuration(*options_.timeout));
  }
}

void Session::onLine(std::string_view line) {
  const auto note_life = [this] {
    last_line_ = now_;
    reporter_.setState(now_, Health::kUp);
  };
  if (options_.ignores(line)) return note_life();
  try {
    auto decoded = decodeLine(line, options_);
    note_life();
    Report& report = reporter_.report();
    std::visit(Overloaded{[&](Read& read) {
                            read.time = now_;
                            read.reader = report.reader;
                            report.reads.push_back(std::move(read));
                          },
                          [&](NamedEvent& event) {
                            event.time = now_;
                            report.others.emplace_back(std::move(event));
                          }},
               decoded);
  } catch (const Error& error) {
    reporter_.drop(now_, "bad_line", fmt::format("dropped a line: {}", error.what()));
  }
}

Time Session::lineEndsAt() const {
  return options_.line_gap && splitter_.isInLine() ? last_byte_ + *options_.line_gap : kNever;
}

Time Session::silentAt() const {
  return options_.timeout ? last_line_ + *options_.timeout : kNever;
}

Time Session::deadline() const { return std::min({lineEndsAt(), next_poll_, silentAt()}); }

link::Bytes Session::takeOutput() {
  link::Bytes bytes(output_.begin(), output_.end());
  output_.clear();
  return bytes;
}

void Session::onClosed(const std::string& cause, Time now) {
  now_ = now;
  if (options_.line_gap) {
    splitter_.endLine();
  } else if (!splitter_.openLine().empty()) {
    // The first half of an EPC is an EPC too, and would be a tag that never was.
    reporter_.drop(now, "bad_line",
                   fmt::format("dropped {}, which had no line break", quote(splitter_.openLine())));
  }
  reporter_.setState(now, Health::kDown, cause);
}

}  // namespace edge::readers::lines
