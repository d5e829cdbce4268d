#pragma once

#include <initializer_list>
#include <memory>
#include <optional>
#include <string>
#include <string_view>

#include "core/error.h"
#include "core/schema.h"
#include "core/value.h"
#include "edge-agent/api/route.h"

/// What several routes read or write in the same way.
namespace edge::api {

/// The JSON object that came with a request. Its calls throw Error.
class Body {
 public:
  Body(const Request& request, std::initializer_list<std::string_view> keys);

  /// Null counts as absent.
  std::optional<std::string> text(std::string_view key) const;
  std::size_t count(std::string_view key, std::size_t otherwise, std::size_t most) const;

  /// Its `text`, which is required, as a source whose faults are reported under `name`.
  std::shared_ptr<const Source> ruleText(std::string name) const;

 private:
  const Value* find(std::string_view key) const;

  Value object_;
};

/// The name and type of each.
Json fieldsJson(const Schema& schema);

}  // namespace edge::api
