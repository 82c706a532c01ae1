// The oracle's protocol, and a small array type. You need not change this file.
#pragma once

#include <chrono>
#include <cstdint>
#include <cstdio>
#include <cstdlib>
#include <cstring>
#include <functional>
#include <iostream>
#include <map>
#include <stdexcept>
#include <string>
#include <tuple>
#include <type_traits>
#include <utility>
#include <vector>

using Bool = std::uint8_t;  // 0 or 1; std::vector<bool> would pack bits
using Int = std::int64_t;

// Values in one block, with the last axis fastest. Array<float> a({H, W}) is all zeros;
// a(y, x) is one element, and a[i] the i-th of the block.
template <class T>
struct Array {
  std::vector<Int> shape;
  std::vector<T> data;

  explicit Array(std::vector<Int> sizes) : shape(std::move(sizes)) {
    Int count = 1;
    for (Int size : shape) count *= size;
    data.resize(count);
  }
  Array(std::initializer_list<Int> sizes) : Array(std::vector<Int>(sizes)) {}

  Int size() const { return Int(data.size()); }
  T& operator[](Int i) { return data[i]; }
  const T& operator[](Int i) const { return data[i]; }
  template <class... I> T& operator()(I... index) { return data[offset(index...)]; }
  template <class... I> const T& operator()(I... index) const { return data[offset(index...)]; }

  template <class... I>
  Int offset(I... index) const {
    Int flat = 0, axis = 0;
    ((flat = flat * shape[axis++] + index), ...);
    return flat;
  }
};

// A stub throws this, and the oracle then counts the operation as missing.
struct Unwritten : std::runtime_error {
  Unwritten() : std::runtime_error("not written yet") {}
};

namespace protocol {

// The line of a request. Its fields are read in the order in which the oracle writes them.
struct Request {
  std::string line;
  std::size_t at = 0;

  // The text between the next `before` and the character `end`.
  std::string next(const std::string& before, char end) {
    std::size_t start = line.find(before, at) + before.size();
    at = line.find(end, start);
    return line.substr(start, at - start);
  }
};

// An array as it arrives, in the oracle's type.
struct Received {
  std::string dtype;
  std::vector<Int> shape;
  std::vector<char> bytes;

  explicit Received(Request& request) : dtype(request.next("\"dtype\":\"", '"')) {
    std::string sizes = request.next("\"shape\":[", ']');
    for (std::size_t at = 0, used = 0; at < sizes.size(); at += used + 1)
      shape.push_back(std::stoll(sizes.substr(at), &used));
    bytes.resize(std::stoll(request.next("\"bytes\":", '}')));
    if (!std::cin.read(bytes.data(), bytes.size())) std::exit(1);
  }

  template <class From, class To>
  void copy_to(Array<To>& array) const {
    for (Int i = 0; i < array.size(); i++) {
      From value;
      std::memcpy(&value, &bytes[i * sizeof value], sizeof value);
      array[i] = To(value);
    }
  }

  // Converted to the type of the function's parameter: a number, or an Array.
  template <class T>
  T as() const {
    if constexpr (std::is_arithmetic_v<T>) {
      return as<Array<T>>()[0];
    } else {
      T array(shape);
      if (dtype == "float64") copy_to<double>(array);
      else if (dtype == "int64") copy_to<Int>(array);
      else if (dtype == "int16") copy_to<std::int16_t>(array);
      else copy_to<std::uint8_t>(array);  // bool, or uint8
      return array;
    }
  }
};

template <class T>
void reply(const std::string& id, const Array<T>& result, double seconds) {
  const char* kind = std::is_floating_point_v<T> ? "float" : std::is_signed_v<T> ? "int" : "uint";
  std::string shape;
  for (Int size : result.shape) shape += (shape.empty() ? "" : ",") + std::to_string(size);
  std::printf(
      "{\"id\":%s,\"seconds\":%.9f,\"result\":{\"dtype\":\"%s%zu\",\"shape\":[%s],\"bytes\":%zu}}\n",
      id.c_str(), seconds, kind, 8 * sizeof(T), shape.c_str(), result.data.size() * sizeof(T));
  if (result.size()) std::fwrite(result.data.data(), sizeof(T), result.size(), stdout);
}

template <class T>
void reply(const std::string& id, T number, double seconds) {
  Array<std::conditional_t<std::is_same_v<T, bool>, Bool, T>> result(std::vector<Int>{});
  result[0] = number;
  reply(id, result, seconds);
}

inline void complain(const std::string& id, std::string message, bool stub) {
  for (char& c : message)
    if (c == '"' || c == '\\' || c < ' ') c = ' ';
  std::printf("{\"id\":%s,\"error\":\"%s\",\"stub\":%s}\n", id.c_str(), message.c_str(),
              stub ? "true" : "false");
}

template <class... Types, std::size_t... places>
std::tuple<Types...> converted(const std::vector<Received>& all, std::index_sequence<places...>) {
  return {all[places].template as<Types>()...};
}

// Any function of numbers and Arrays. Only the call itself is timed.
struct Operation {
  std::function<void(const std::string&, const std::vector<Received>&)> answer;

  template <class Result, class... Parameters>
  Operation(Result (*function)(Parameters...)) {
    answer = [function](const std::string& id, const std::vector<Received>& received) {
      if (received.size() != sizeof...(Parameters))
        throw std::runtime_error("the function has the wrong number of parameters");
      auto places = std::index_sequence_for<Parameters...>();
      auto arguments = converted<std::decay_t<Parameters>...>(received, places);
      auto start = std::chrono::steady_clock::now();
      Result result = std::apply(function, std::move(arguments));
      std::chrono::duration<double> seconds = std::chrono::steady_clock::now() - start;
      reply(id, result, seconds.count());
    };
  }
};

// Standard output belongs to the protocol, so log to std::cerr.
inline int serve(const std::map<std::string, Operation>& operations, bool byte_images) {
  std::string names;
  for (const auto& entry : operations) names += (names.empty() ? "\"" : ",\"") + entry.first + '"';
  std::printf("{\"protocol\":1,\"binary\":true,\"byte_images\":%s,\"operations\":[%s]}\n",
              byte_images ? "true" : "false", names.c_str());
  std::fflush(stdout);
  for (Request request; std::getline(std::cin, request.line); request.at = 0) {
    std::string id = request.next("\"id\":", ','), name = request.next("\"operation\":\"", '"');
    std::vector<Received> received;
    while (request.line.find("\"dtype\"", request.at) != std::string::npos)
      received.emplace_back(request);
    try {
      operations.at(name).answer(id, received);
    } catch (const Unwritten& stub) {
      complain(id, stub.what(), true);
    } catch (const std::exception& error) {
      complain(id, error.what(), false);
    }
    std::fflush(stdout);
  }
  return 0;
}

}  // namespace protocol
