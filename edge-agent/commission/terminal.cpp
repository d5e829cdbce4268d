#include "edge-agent/commission/terminal.h"

#include <poll.h>
#include <termios.h>
#include <unistd.h>

#include <array>
#include <csignal>
#include <cstdio>

#include "core/text.h"

namespace edge::commission {
namespace {

constexpr std::size_t kLongestTypedLine = 256;

}  // namespace

Terminal::Terminal() { std::signal(SIGPIPE, SIG_IGN); }

void Terminal::say(std::string_view line) {
  std::fwrite(line.data(), 1, line.size(), stdout);
  std::fputc('\n', stdout);
  std::fflush(stdout);
}

void Terminal::prompt(std::string_view line) {
  if (tcflush(STDIN_FILENO, TCIFLUSH) == 0) unread_.clear();
  if (isatty(STDOUT_FILENO) != 0) std::fputc('\a', stdout);
  say(line);
}

void Terminal::readWhatHasCome() {
  pollfd input{STDIN_FILENO, POLLIN, 0};
  if (is_closed_ || poll(&input, 1, 0) <= 0) return;
  std::array<char, kLongestTypedLine> bytes{};
  const ssize_t count = read(STDIN_FILENO, bytes.data(), bytes.size());
  if (count > 0) unread_.append(bytes.data(), static_cast<std::size_t>(count));
  is_closed_ = count <= 0;
}

std::optional<std::string> Terminal::takeLine() {
  if (unread_.find('\n') == std::string::npos) readWhatHasCome();
  const std::size_t end = unread_.find('\n');
  const bool is_cut = unread_.size() >= kLongestTypedLine || (is_closed_ && !unread_.empty());
  if (end == std::string::npos && !is_cut) return std::nullopt;
  std::string line = lowerCase(unread_.substr(0, end));
  unread_.erase(0, end == std::string::npos ? end : end + 1);
  std::erase_if(line,
                [](char letter) { return letter == ' ' || letter == '\t' || letter == '\r'; });
  return line;
}

}  // namespace edge::commission
