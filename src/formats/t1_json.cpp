#include "formats/t1_json.hpp"

#include <algorithm>
#include <nlohmann/json.hpp>
#include <set>
#include <sstream>

#include "base/text.hpp"

namespace trimtab::core::t1 {
namespace {

using Json = nlohmann::ordered_json;
using Kind = TomlNode::Kind;

// The parser gives no positions, so they come from how far it has read the stream.
class TreeBuilder final : public Json::json_sax_t {
 public:
  TreeBuilder(std::string file, const std::string& text)
      : file_(std::move(file)), stream_(text), text_(stream_.view()) {}

  TomlNode build() {
    open_.emplace_back().node.kind = Kind::array;
    Json::sax_parse(stream_, this);
    return std::move(open_.front().node.children.front());
  }

  // As an item, null is an empty object, which is refused wherever it is read.
  bool null() override { return open_.back().node.kind == Kind::table || add({.line = line()}); }
  bool boolean(bool flag) override { return add_value(flag); }
  bool number_integer(number_integer_t number) override { return add_value(number); }
  bool number_unsigned(number_unsigned_t number) override {
    if (!std::in_range<std::int64_t>(number)) return add_value(std::to_string(number));
    return add_value(static_cast<std::int64_t>(number));
  }
  bool number_float(double number, const string_t& /*text*/) override { return add_value(number); }
  bool string(string_t& text) override {
    if (text.find('\0') != std::string::npos) {
      refuse("a string holds a null character", "remove the \\u0000");
    }
    return add_value(std::move(text));
  }
  bool binary(binary_t& /*bytes*/) override { return false; }  // not in JSON text

  bool key(string_t& name) override {
    if (!open_.back().keys.insert(name).second) {
      refuse(format("the key '{}' is given twice", name), "remove one of the two");
    }
    open_.back().key = std::move(name);
    return true;
  }
  bool start_object(std::size_t /*size*/) override { return open(Kind::table); }
  bool start_array(std::size_t /*size*/) override { return open(Kind::array); }
  bool end_object() override { return close(); }
  bool end_array() override { return close(); }

  bool parse_error(std::size_t position, const std::string& /*token*/,
                   const Json::exception& error) override {
    const std::string_view before = text_.substr(0, std::max<std::size_t>(position, 1) - 1);
    const std::size_t column = before.size() - (before.rfind('\n') + 1) + 1;
    // The library's message opens with its own position, and may close with any amount of the file.
    std::string_view cause = error.what();
    const std::size_t dash = cause.find(" - ");
    cause.remove_prefix(dash != std::string_view::npos ? dash + 3 : cause.find("] ") + 2);
    cause = cause.substr(0, std::min<std::size_t>(cause.find("; last read"), 200));
    throw InputError({file_, static_cast<std::size_t>(1 + std::ranges::count(before, '\n'))},
                     format("bad JSON at column {}: {}", column, cause),
                     cause.find("UTF-8") != std::string_view::npos
                         ? "save the file as UTF-8"
                         : "check the brackets, quotes and commas up to there");
  }

 private:
  struct Container {
    TomlNode node;
    std::string key;  // of the value being read
    std::set<std::string> keys;
  };

  // The last character read does not count, since a number ends only at the one after it.
  std::size_t line() {
    const std::size_t read = stream_.rdbuf()->pubseekoff(0, std::ios::cur, std::ios::in);
    for (; counted_ + 1 < read; ++counted_) line_ += text_[counted_] == '\n' ? 1 : 0;
    return line_;
  }

  [[noreturn]] void refuse(const std::string& cause, const std::string& fix) {
    throw InputError({file_, line()}, cause, fix);
  }

  bool add(TomlNode node) {
    constexpr std::size_t most_items = 1'000'000;
    Container& parent = open_.back();
    if (parent.node.children.size() == most_items) {
      const std::string& name = open_[open_.size() - 2].key;
      refuse(format("'{}' is past the limit of 1,000,000 values", name), "list fewer");
    }
    node.key = parent.key;
    parent.node.children.push_back(std::move(node));
    return true;
  }

  bool add_value(Value value) {
    return add({.kind = Kind::value, .line = line(), .value = std::move(value)});
  }

  bool open(Kind kind) {
    constexpr std::size_t deepest = 200;
    if (open_.size() > deepest) {
      refuse(format("'{}' is nested past the limit of 200", open_[1].key), "flatten it");
    }
    open_.push_back({.node = {.kind = kind, .line = line()}});
    return true;
  }

  bool close() {
    TomlNode node = std::move(open_.back().node);
    open_.pop_back();
    return add(std::move(node));
  }

  std::string file_;
  std::istringstream stream_;
  std::string_view text_;
  std::vector<Container> open_;  // the first holds the whole document as its one item
  std::size_t counted_ = 0;
  std::size_t line_ = 1;
};

}  // namespace

TomlNode read_json(const Path& file) {
  constexpr std::size_t most_bytes = 16 << 20;
  const std::string text = read_file(file, {}, most_bytes + 1);
  if (text.size() > most_bytes) {
    throw InputError({file}, "the file is larger than the limit of 16 MiB",
                     "write long lists as expressions, such as \"range(1, 1000)\"");
  }
  return TreeBuilder(file, text).build();
}

std::string indented(const std::string& json) { return Json::parse(json).dump(2) + "\n"; }

}  // namespace trimtab::core::t1
