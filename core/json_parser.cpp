#include "core/json_parser.h"

#include <fmt/core.h>
#include <nlohmann/json.hpp>

#include <utility>
#include <vector>

#include "core/error.h"
#include "core/value_json.h"

namespace edge {
namespace {

/// Builds Values straight from the parser's events, and stops at the first limit that is passed.
class ValueBuilder final : public nlohmann::json_sax<Json> {
 public:
  explicit ValueBuilder(const JsonOptions& options) : options_(options) {}

  Value result;

  bool null() override { return add({}); }
  bool boolean(bool truth) override { return add(Value::ofBoolean(truth)); }
  bool number_integer(std::int64_t number) override { return add(Value::ofInteger(number)); }
  bool number_unsigned(std::uint64_t number) override {
    if (std::in_range<std::int64_t>(number))
      return number_integer(static_cast<std::int64_t>(number));
    return add(options_.long_integers_as_text ? Value::ofText(std::to_string(number))
                                              : Value::ofReal(static_cast<double>(number)));
  }
  bool number_float(double number, const std::string& /*text*/) override {
    return add(Value::ofReal(number));
  }
  bool string(std::string& text) override { return add(Value::ofText(text)); }
  bool binary(binary_t& /*bytes*/) override { return false; }
  bool start_object(std::size_t /*size*/) override { return open(); }
  bool start_array(std::size_t /*size*/) override { return open(); }
  bool key(std::string& name) override {
    if (open_.back().members.size() == kMostJsonMembers) {
      throw Error(fmt::format("an object has more than {} keys", kMostJsonMembers));
    }
    open_.back().members.push_back({std::move(name), {}});
    return true;
  }
  bool end_object() override { return close(Value::ofObject(std::move(open_.back().members))); }
  bool end_array() override { return close(Value::ofList(std::move(open_.back().items))); }
  bool parse_error(std::size_t position, const std::string& token,
                   const Json::exception& /*error*/) override {
    throw Error(fmt::format("not JSON at character {}, near {}", position, quote(token)));
  }

 private:
  struct Container {
    std::vector<Member> members;
    std::vector<Value> items;
  };

  bool open() {
    if (open_.size() == kMostJsonDepth) {
      throw Error(fmt::format("nested more than {} deep", kMostJsonDepth));
    }
    open_.emplace_back();
    return true;
  }
  bool close(Value value) {
    open_.pop_back();
    return add(std::move(value));
  }
  bool add(Value value) {
    if (values_++ == options_.most_values) {
      throw Error(fmt::format("more than {} values", options_.most_values));
    }
    if (open_.empty()) {
      result = std::move(value);
    } else if (open_.back().members.empty()) {
      open_.back().items.push_back(std::move(value));
    } else {
      open_.back().members.back().value = std::move(value);
    }
    return true;
  }

  JsonOptions options_;
  std::vector<Container> open_;
  std::size_t values_ = 0;
};

}  // namespace

Value parseJson(std::string_view text, const JsonOptions& options) {
  ValueBuilder builder(options);
  Json::sax_parse(text, &builder);
  return std::move(builder.result);
}

}  // namespace edge
