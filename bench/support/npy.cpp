#include "support/npy.hpp"

#include <algorithm>
#include <cstddef>
#include <limits>

#include "support/fields.hpp"
#include "support/memory.hpp"
#include "support/text_file.hpp"

namespace strew::bench {
namespace {

constexpr std::string_view magic = "\x93NUMPY";
constexpr std::size_t max_rank = 64;  // NumPy's own

std::uint64_t unsigned_of(std::string_view bytes, bool big_endian) {
  std::uint64_t value = 0;
  for (std::size_t k = 0; k < bytes.size(); ++k) {
    value = value << 8 | static_cast<unsigned char>(bytes[big_endian ? k : bytes.size() - 1 - k]);
  }
  return value;
}

struct integer_type {
  std::size_t bytes;
  bool is_signed;
  bool big_endian;
};

// Spells an integer type as "i8" does, if it is given by a letter or a name: "q", "longlong" or "int64". Like a missing
// byte order, the size of a C type is this machine's.
std::string kind_and_size(std::string_view type) {
  struct spelling {
    std::string_view letters;  // signed, unsigned
    std::string_view name;     // "u" goes before it
    std::size_t bytes;
  };
  constexpr spelling spellings[] = {{"bB", "byte", 1},
                                    {"hH", "short", sizeof(short)},
                                    {"iI", "intc", sizeof(int)},
                                    {"lL", "long", sizeof(long)},
                                    {"qQ", "longlong", sizeof(long long)},
                                    {"pP", "intp", sizeof(void*)},
                                    {"nN", "int", sizeof(void*)},
                                    {"", "int_", sizeof(void*)},
                                    {"", "int8", 1},
                                    {"", "int16", 2},
                                    {"", "int32", 4},
                                    {"", "int64", 8}};
  for (const auto& [letters, name, bytes] : spellings) {
    const std::size_t letter = type.size() == 1 ? letters.find(type) : std::string_view::npos;
    if (letter == 0 || type == name) return "i" + std::to_string(bytes);
    if (letter == 1 || type == "u" + std::string(name)) return "u" + std::to_string(bytes);
  }
  return std::string(type);
}

// The header is a Python literal: {'descr': '<i8', 'fortran_order': False, 'shape': (2, 5), }
class npy_file {
 public:
  npy_file(const std::string& name, std::string_view bytes) : name_(name), data_(bytes.substr(magic.size())) {
    const auto version = unsigned_of(take(2).substr(0, 1), false);
    if (version < 1 || version > 3) fail("version " + std::to_string(version) + " of the .npy format is unknown");
    header_ = take(unsigned_of(take(version == 1 ? 2 : 4), false));
  }

  [[noreturn]] void fail(const std::string& cause) const { throw input_error(name_ + ": " + cause); }

  std::string_view data() const { return data_; }

  integer_type type() const {
    const std::string_view text = value_of("descr");
    if (starts_with(text, "[")) fail("an array of records holds nothing that could be an index; save one field");
    const std::string_view code = enclosed("descr", text.substr(0, 1), text.substr(0, 1));
    const bool has_order = code.find_first_of("<>=|") == 0;
    const std::string sized = kind_and_size(code.substr(has_order ? 1 : 0));
    if (sized.empty()) fail_to_read("descr");
    if (sized[0] != 'i' && sized[0] != 'u') {
      fail("an array of " + std::string(kind_name(sized[0])) + " (" + excerpt(code) +
           ") holds nothing that could be an index; if these are ids, save them as integers");
    }
    const std::int64_t bytes = parse_natural(sized.substr(1)).value_or(0);
    if (bytes != 1 && bytes != 2 && bytes != 4 && bytes != 8) fail_to_read("descr");
    const bool big_endian = code[0] == '>' || (code[0] != '<' && __BYTE_ORDER__ == __ORDER_BIG_ENDIAN__);
    return {static_cast<std::size_t>(bytes), sized[0] == 'i', big_endian};
  }

  bool is_column_major() const {
    const std::string_view text = value_of("fortran_order");
    if (!starts_with(text, "True") && !starts_with(text, "False")) fail_to_read("fortran_order");
    return starts_with(text, "True");
  }

  std::vector<std::int64_t> shape() const {
    fields parts;
    split(enclosed("shape", "(", ")"), ',', parts);
    if (parts.back().empty()) parts.pop_back();
    if (parts.size() > max_rank) fail_to_read("shape");
    std::vector<std::int64_t> extents;
    for (std::string_view part : parts) {
      if (ends_with(part, "L")) part.remove_suffix(1);  // Python 2's long
      const auto extent = parse_natural(part);
      if (!extent) fail_to_read("shape");
      extents.push_back(*extent);
    }
    return extents;
  }

 private:
  static const char* kind_name(char kind) {
    switch (kind) {
      case '?':
      case 'b': return "booleans";
      case 'c': return "complex numbers";
      case 'd':
      case 'e':
      case 'f': return "floats";
      case 'O': return "Python objects";
      case 'S':
      case 'U': return "strings";
      default: return "values other than integers";
    }
  }

  [[noreturn]] void fail_to_read(const std::string& key) const {
    fail("the header has no valid '" + key + "': " + excerpt(trimmed(header_)));
  }

  std::string_view take(std::uint64_t count) {
    if (count > data_.size()) fail("the file ends within its header");
    const std::string_view taken = data_.substr(0, count);
    data_.remove_prefix(count);
    return taken;
  }

  // All that follows the key and its colon.
  std::string_view value_of(const std::string& key) const {
    const std::size_t at = std::min(header_.find("'" + key + "'"), header_.find('"' + key + '"'));
    if (at == std::string_view::npos) fail_to_read(key);
    const std::string_view rest = trimmed(header_.substr(at + key.size() + 2));
    if (!starts_with(rest, ":")) fail_to_read(key);
    const std::string_view value = trimmed(rest.substr(1));
    return value.substr(starts_with(value, "u'") ? 1 : 0);  // Python 2's unicode
  }

  std::string_view enclosed(const std::string& key, std::string_view open, std::string_view close) const {
    const std::string_view text = value_of(key);
    const std::size_t end = text.find(close, 1);
    if (!starts_with(text, open) || end == std::string_view::npos) fail_to_read(key);
    return text.substr(1, end - 1);
  }

  const std::string& name_;
  std::string_view data_;
  std::string_view header_;
};

// Where a column-major file keeps the element that is k-th in row-major order.
std::size_t column_major_place(std::size_t k, const std::vector<std::int64_t>& shape) {
  std::size_t place = 0;
  for (auto axis = shape.rbegin(); axis != shape.rend(); ++axis) {
    const auto extent = static_cast<std::size_t>(*axis);
    place = place * extent + k % extent;
    k /= extent;
  }
  return place;
}

}  // namespace

bool is_npy(std::string_view bytes) { return starts_with(bytes, magic); }

std::string shape_text(const std::vector<std::int64_t>& shape) {
  std::string text;
  for (const std::int64_t extent : shape) text.append(text.empty() ? "" : ", ").append(std::to_string(extent));
  return "(" + text + (shape.size() == 1 ? ",)" : ")");
}

id_array read_npy(const std::string& name, std::string_view bytes) {
  const npy_file file(name, bytes);
  const integer_type type = file.type();
  const bool is_column_major = file.is_column_major();
  id_array result{file.shape(), {}};
  const std::string array = "an array of shape " + shape_text(result.shape);

  if (std::count(result.shape.begin(), result.shape.end(), 0) > 0) {
    file.fail(array + " is empty, and holds nothing that could be an index");
  }
  double stated = 1;
  for (const std::int64_t extent : result.shape) stated *= static_cast<double>(extent);
  require_memory(16 * stated, name + ": " + array);
  const auto count = static_cast<std::size_t>(stated);
  if (count * type.bytes != file.data().size()) {
    file.fail(array + " takes " + std::to_string(count * type.bytes) + " bytes, but " +
              std::to_string(file.data().size()) + " follow the header");
  }

  result.ids.resize(count);
  for (std::size_t k = 0; k < count; ++k) {
    const std::size_t place = is_column_major ? column_major_place(k, result.shape) : k;
    const std::uint64_t bits = unsigned_of(file.data().substr(place * type.bytes, type.bytes), type.big_endian);
    const bool is_negative = type.is_signed && bits >> (8 * type.bytes - 1) != 0;
    if (is_negative || bits > std::numeric_limits<std::int64_t>::max()) {
      file.fail("element " + std::to_string(k) + " (from 0, in row-major order) is " +
                (is_negative ? "negative" : std::to_string(bits)) + ", but an id is from 0 to 2^63 - 1");
    }
    result.ids[k] = static_cast<std::int64_t>(bits);
  }
  return result;
}

}  // namespace strew::bench
