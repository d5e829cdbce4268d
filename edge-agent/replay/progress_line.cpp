#include "edge-agent/replay/progress_line.h"

#include <fmt/core.h>
#include <unistd.h>

#include <cstdio>
#include <utility>

#include "edge-agent/line_printer.h"

namespace edge {
namespace {

constexpr Duration kQuietStart = 1s;
constexpr Duration kRedrawInterval = 200ms;
constexpr const char* kEraseLine = "\x1B[K";

}  // namespace

ProgressLine::ProgressLine()
    : due_(std::chrono::steady_clock::now() + kQuietStart),
      is_terminal_(isatty(STDERR_FILENO) != 0) {}

void ProgressLine::show(const ReplayProgress& progress) {
  const auto now = std::chrono::steady_clock::now();
  if (!is_terminal_ || now < due_) return;
  due_ = now + kRedrawInterval;
  is_shown_ = true;
  // The cursor is left at the start of the line, so results and warnings, which are longer, write
  // over it. Only a half-written one would be harmed.
  flushLines();
  const std::string share = progress.share ? fmt::format("{:.0f}%, ", *progress.share * 100) : "";
  fmt::print(stderr, "{}replayed {}{} lines\r", kEraseLine, share, progress.lines);
}

void ProgressLine::clear() {
  if (std::exchange(is_shown_, false)) static_cast<void>(std::fputs(kEraseLine, stderr));
}

}  // namespace edge
