#pragma once

#include <memory>
#include <span>
#include <stdexcept>
#include <string>
#include <string_view>

namespace edge {

/// A file that a user wrote, kept so that errors can quote it.
struct Source {
  std::string name;
  std::string text;
};

/// A spot in a Source. Lines and columns count from 1, columns in characters; 0 is unknown.
struct Location {
  std::shared_ptr<const Source> source;
  int line = 0;
  int column = 0;
};

/// A fault that the user can mend. what() is one line: `file:line:column: what is wrong`.
class Error : public std::runtime_error {
 public:
  explicit Error(const std::string& message);
  Error(const Location& where, const std::string& message);

  /// The faulty line with a caret below it, or "" when there is no location.
  const std::string& excerpt() const { return excerpt_; }

 private:
  std::string excerpt_;
};

/// "; did you mean 'x'?" for the candidate nearest to `name`, or "" when none is near.
std::string didYouMean(std::string_view name, std::span<const std::string_view> candidates);
std::string didYouMean(std::string_view name, std::span<const std::string> candidates);

/// Text from a user or a device, made fit for a one-line message: quoted, shortened and with
/// control characters escaped.
std::string quote(std::string_view text);

}  // namespace edge
