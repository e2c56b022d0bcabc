// Ties a name in a file to a typed member of a struct. Tables of fields define the settings, the
// result columns and the values of platforms and profiles; C++ code uses the members directly.
//
//   field<&Cell::mtu>("mtu", Domain::whole(576, 9978, Unit::bytes), "The interface MTU")
#pragma once

#include <algorithm>
#include <optional>
#include <string>
#include <string_view>
#include <type_traits>
#include <vector>

#include "model/base/domain.h"
#include "model/base/units.h"

namespace wiretwin {

template <class Owner>
struct Field {
  Value get(const Owner& owner) const { return getter(owner, domain); }
  /// `value` must come from `domain.parse` or from `get`.
  void put(Owner& owner, const Value& value) const { setter(owner, domain, value); }

  std::string_view name;
  Domain domain;
  std::string_view help;
  Value (*getter)(const Owner&, const Domain&);
  void (*setter)(Owner&, const Domain&, const Value&);
};

namespace field_detail {

template <class T>
Value to_value(const T& member, const Domain& domain) {
  if constexpr (requires { member.has_value(); }) {
    return member ? to_value(*member, domain) : Value{};
  } else if constexpr (std::is_same_v<T, std::string>) {
    return member.empty() ? Value{} : Value{member};
  } else if constexpr (std::is_same_v<T, bool>) {
    return std::string(member ? "true" : "false");
  } else if constexpr (std::is_enum_v<T>) {
    return std::string(domain.choices[static_cast<std::size_t>(member)]);
  } else if constexpr (std::is_same_v<T, Duration>) {
    return ratio(member, from_seconds(seconds_in(domain.unit)));
  } else if constexpr (std::is_same_v<T, Bytes>) {
    return static_cast<double>(member.count());
  } else if constexpr (std::is_same_v<T, Rate>) {
    return member.in_gbps();
  } else {
    return static_cast<double>(member);
  }
}

template <class T>
T from_value(const Value& value, const Domain& domain) {
  if constexpr (requires(T member) { member.has_value(); }) {
    return from_value<typename T::value_type>(value, domain);
  } else if constexpr (std::is_same_v<T, std::string>) {
    return std::get<std::string>(value);
  } else if constexpr (std::is_same_v<T, bool>) {
    return std::get<std::string>(value) == "true";
  } else if constexpr (std::is_enum_v<T>) {
    const auto found = std::ranges::find(domain.choices, std::get<std::string>(value));
    return static_cast<T>(found - domain.choices.begin());
  } else if constexpr (std::is_same_v<T, Duration>) {
    return scaled(from_seconds(seconds_in(domain.unit)), std::get<double>(value));
  } else if constexpr (std::is_same_v<T, Bytes>) {
    return Bytes{static_cast<std::int64_t>(std::get<double>(value))};
  } else if constexpr (std::is_same_v<T, Rate>) {
    return Rate::gbps(std::get<double>(value));
  } else {
    return static_cast<T>(std::get<double>(value));
  }
}

template <class Owner, class T>
Owner owner_of(T Owner::*);

}  // namespace field_detail

template <auto Member, class Owner = decltype(field_detail::owner_of(Member))>
constexpr Field<Owner> field(std::string_view name, Domain domain, std::string_view help) {
  return {name, domain, help,
          [](const Owner& owner, const Domain& of) {
            return field_detail::to_value(owner.*Member, of);
          },
          [](Owner& owner, const Domain& of, const Value& value) {
            using T = std::remove_cvref_t<decltype(owner.*Member)>;
            owner.*Member = field_detail::from_value<T>(value, of);
          }};
}

/// The entry of `table` with that name, or null.
template <class Table>
const typename Table::value_type* find_named(const Table& table, std::string_view name) {
  const auto found = std::ranges::find_if(table, [&](auto& entry) { return entry.name == name; });
  return found == table.end() ? nullptr : &*found;
}

template <class Table>
std::vector<std::string_view> names_in(const Table& table) {
  std::vector<std::string_view> names;
  names.reserve(table.size());
  for (const auto& entry : table) {
    names.emplace_back(entry.name);
  }
  return names;
}

}  // namespace wiretwin
