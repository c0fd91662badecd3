// Builds search filters as JSON, so that a player's text is never parsed as part of one.
#pragma once

#include <string>
#include <utility>
#include <vector>

#include "muster/value.hpp"

namespace muster {

/// Combine with `&&`, `||` and `!`. An empty `Filter{}` is no condition, and drops out of a combination.
class Filter {
 public:
  Filter() = default;

  Filter operator&&(const Filter& other) const { return joined("all", other); }
  Filter operator||(const Filter& other) const { return joined("any", other); }
  Filter operator!() const;

  [[nodiscard]] const std::string& json() const { return json_; }

 private:
  friend class Field;
  explicit Filter(std::string json) : json_(std::move(json)) {}
  [[nodiscard]] Filter joined(const std::string& word, const Filter& other) const;

  std::string json_;
};

class Field {
 public:
  explicit Field(std::string name) : name_(std::move(name)) {}

  [[nodiscard]] Filter eq(const Value& value) const { return compared("eq", value); }
  [[nodiscard]] Filter ne(const Value& value) const { return compared("ne", value); }
  [[nodiscard]] Filter lt(const Value& value) const { return compared("lt", value); }
  [[nodiscard]] Filter lte(const Value& value) const { return compared("lte", value); }
  [[nodiscard]] Filter gt(const Value& value) const { return compared("gt", value); }
  [[nodiscard]] Filter gte(const Value& value) const { return compared("gte", value); }
  [[nodiscard]] Filter in(const std::vector<Value>& values) const { return listed("in", values); }
  [[nodiscard]] Filter not_in(const std::vector<Value>& values) const { return listed("not_in", values); }
  /// Part of a string, ignoring case, or a member of a list.
  [[nodiscard]] Filter contains(const std::string& text) const { return compared("contains", text); }
  [[nodiscard]] Filter exists() const { return clause("exists", ""); }

 private:
  [[nodiscard]] Filter compared(const std::string& op, const Value& value) const;
  [[nodiscard]] Filter listed(const std::string& op, const std::vector<Value>& values) const;
  [[nodiscard]] Filter clause(const std::string& op, const std::string& value_json) const;

  std::string name_;
};

/// A field of the listing, such as `region`, `player_count` or `host.name`.
inline Field field(std::string name) { return Field(std::move(name)); }

/// One of the session's `attributes`.
inline Field attribute(const std::string& key) { return Field("attributes." + key); }

}  // namespace muster
