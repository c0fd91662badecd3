#include "muster/filter.hpp"

#include "wire.hpp"

namespace muster {

Filter Filter::operator!() const { return json_.empty() ? Filter() : Filter(R"({"not":)" + json_ + "}"); }

Filter Filter::joined(const std::string& word, const Filter& other) const {
  if (json_.empty()) return other;
  if (other.json_.empty()) return *this;
  // `a && b && c` extends one list, or a long chain would pass the server's limit on nesting.
  const std::string opening = "{\"" + word + "\":[";
  const bool is_list = json_.compare(0, opening.size(), opening) == 0;
  const std::string unclosed = is_list ? json_.substr(0, json_.size() - 2) : opening + json_;
  return Filter(unclosed + "," + other.json_ + "]}");
}

Filter Field::compared(const std::string& op, const Value& value) const { return clause(op, detail::encode(value)); }

Filter Field::listed(const std::string& op, const std::vector<Value>& values) const {
  return clause(op, detail::encode(values));
}

Filter Field::clause(const std::string& op, const std::string& value_json) const {
  const std::string value = value_json.empty() ? "" : R"(,"value":)" + value_json;
  return Filter(R"({"field":)" + detail::encode(Value(name_)) + R"(,"op":")" + op + "\"" + value + "}");
}

}  // namespace muster
