#pragma once

#include <initializer_list>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "core/error.h"
#include "core/value.h"

namespace edge::cases {

/// A value of a case file, with its place. Unlike a Setting it may have any type, and its errors
/// quote the line.
struct Node {
  enum class Form { kSingle, kList, kTable };

  Location where;
  /// Its key, in a table.
  std::string key;
  Location key_where;
  Form form = Form::kSingle;
  Value single;
  /// In the order of the file.
  std::vector<Node> parts;

  /// The root of a TOML file, with each "$name" replaced by its value from `[names]`. Throws Error.
  static Node parse(const std::shared_ptr<const Source>& source);

  /// Whatever the key's case; null when there is none.
  const Node* find(std::string_view name) const;
  /// As find(), but removes the member.
  std::optional<Node> take(std::string_view name);
  /// A single value serves as a list of one.
  std::span<const Node> items() const;
  /// These throw Error for a node of another type.
  std::span<const Node> members() const;
  std::string text() const;

  /// Refuses any other key, suggesting the nearest.
  void allowOnly(std::initializer_list<std::string_view> keys) const;

  [[noreturn]] void fail(const std::string& message) const;

  /// Gives an Error that `action` throws this node's place.
  template <typename Action>
  auto located(Action&& action) const {
    try {
      return action();
    } catch (const Error& error) {
      fail(error.what());
    }
  }
};

/// "; did you mean 'x'?", or else the first of `choices` as a list.
std::string hintAmong(std::string_view given, std::span<const std::string> choices);

}  // namespace edge::cases
