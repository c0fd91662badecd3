// Attributes: the game's own data on a session, a seat or a ticket.
#pragma once

#include <cstdint>
#include <map>
#include <string>
#include <type_traits>
#include <utility>
#include <variant>
#include <vector>

namespace muster {

/// A string, a boolean, a number or a list of strings. In an update, an empty `Value{}` removes the key.
class Value {
 public:
  using List = std::vector<std::string>;
  using Variant = std::variant<std::monostate, bool, std::int64_t, double, std::string, List>;

  Value() = default;
  Value(bool value) : variant_(value) {}
  template <class T, std::enable_if_t<std::is_integral_v<T> && !std::is_same_v<T, bool>, int> = 0>
  Value(T value) : variant_(static_cast<std::int64_t>(value)) {}
  Value(double value) : variant_(value) {}
  Value(const char* value) : variant_(std::string(value)) {}
  Value(std::string value) : variant_(std::move(value)) {}
  Value(List value) : variant_(std::move(value)) {}

  /// The value if it is a `T`, or else null.
  template <class T>
  [[nodiscard]] const T* get() const {
    return std::get_if<T>(&variant_);
  }
  [[nodiscard]] const Variant& variant() const { return variant_; }

 private:
  Variant variant_;
};

using Attributes = std::map<std::string, Value>;

}  // namespace muster
