#include "support/matrix_market.hpp"

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <iterator>
#include <string>
#include <string_view>

#include "support/fields.hpp"
#include "support/memory.hpp"

namespace strew::bench {
namespace {

bool is_banner(std::string_view line) {
  line = trimmed(line);
  if (!starts_with(line, "%")) return false;
  std::string letters = lower_case(line);
  if (starts_with(letters, "%%matrixmarket") || starts_with(line, "%MatrixMarket")) return true;
  // Written more loosely, it takes a second word to tell it from a comment.
  letters.erase(std::remove_if(letters.begin(), letters.end(), [](char c) { return c < 'a' || c > 'z'; }),
                letters.end());
  return starts_with(letters, "matrixmarketmatrix");
}

bool is_comment(std::string_view line) { return starts_with(trimmed(line), "%"); }

// Stops at the banner, which may follow comments or a title, but no numbers.
bool find_banner(text_file& file) {
  while (file.next()) {
    if (is_banner(file.line())) return true;
    if (parse_natural(trimmed(file.line()).substr(0, 1))) break;
  }
  return false;
}

bool next_row(text_file& file, fields& row) {
  while (file.next()) {
    if (is_comment(file.line())) continue;
    split(file.line(), blanks, row);
    return true;
  }
  return false;
}

struct banner {
  std::size_t fields_per_entry;
  bool mirrored;
};

banner read_banner(text_file& file) {
  if (!find_banner(file)) {
    file.fail_whole("a Matrix Market file begins with a line like '%%MatrixMarket matrix coordinate pattern general'");
  }
  const std::string line = lower_case(file.line());
  fields words;
  const std::string from_market = line.substr(std::min(line.find("market"), line.size()));  // blanks may come before it
  split(from_market, blanks, words);
  if (words.size() < 5 || words[1] != "matrix")
    file.fail("expected '%%MatrixMarket matrix FORMAT FIELD SYMMETRY', but found " + excerpt(file.line()));
  const std::string_view format = words[2], field = words[3], symmetry = words[4];

  if (format == "array")
    file.fail("a dense array holds no ids, so nothing that could be an index; a graph needs the coordinate format");
  if (format != "coordinate") file.fail("unknown format " + excerpt(format));
  constexpr std::string_view known_fields[] = {"pattern", "integer", "unsigned-integer", "real", "double", "complex"};
  if (std::count(std::begin(known_fields), std::end(known_fields), field) == 0) {
    file.fail("unknown field " + excerpt(field));
  }
  if (symmetry != "general" && symmetry != "symmetric" && symmetry != "skew-symmetric" && symmetry != "hermitian") {
    file.fail("unknown symmetry " + excerpt(symmetry));
  }
  return {field == "pattern" ? 2U : field == "complex" ? 4U : 3U, symmetry != "general"};
}

std::int64_t read_count(const text_file& file, std::string_view field) {
  const auto count = parse_natural(field);
  if (!count) file.fail(excerpt(field) + " is not a count of rows, columns or entries");
  return *count;
}

std::int64_t read_index(const text_file& file, std::string_view field, const char* axis, std::int64_t extent) {
  const auto index = parse_natural(field);
  if (!index || *index < 1 || *index > extent) {
    file.fail(std::string(axis) + " " + excerpt(field) + " is not an integer from 1 to " + std::to_string(extent));
  }
  return *index - 1;
}

}  // namespace

bool is_matrix_market(text_file file) {
  const std::string name = lower_case(file.name());
  return find_banner(file) || ends_with(name, ".mtx") || ends_with(name, ".mtx.gz");
}

graph read_matrix_market(text_file& file) {
  const banner kind = read_banner(file);

  fields row;
  if (!next_row(file, row)) file.fail("expected the counts of rows, columns and entries, but the file ends");
  if (row.size() != 3) file.fail("expected the counts of rows, columns and entries, but found " + excerpt(file.line()));
  const std::int64_t rows = read_count(file, row[0]);
  const std::int64_t columns = read_count(file, row[1]);
  const std::int64_t entries = read_count(file, row[2]);
  if (kind.mirrored && rows != columns) file.fail("a matrix with a symmetry must be square");
  require_memory(
      (kind.mirrored ? 32 : 16) * static_cast<double>(entries) + 8 * static_cast<double>(std::max(rows, columns)),
      file.place() + ": a matrix of this size");

  graph result{{{}, rows}, {{}, columns}, {}};
  const auto add = [&](std::int64_t source, std::int64_t target) {
    result.sources.ids.push_back(source);
    result.targets.ids.push_back(target);
  };
  bool above_diagonal = false;
  bool below_diagonal = false;
  bool has_further_fields = false;
  for (std::int64_t entry = 0; entry < entries; ++entry) {
    if (!next_row(file, row)) {
      file.fail("the file ends after " + std::to_string(entry) + " of its " + std::to_string(entries) + " entries");
    }
    if (row.size() < kind.fields_per_entry) {
      file.fail("the banner calls for " + std::to_string(kind.fields_per_entry) + " fields in an entry, but " +
                excerpt(file.line()) + " has " + std::to_string(row.size()));
    }
    has_further_fields = has_further_fields || row.size() > kind.fields_per_entry;
    const std::int64_t i = read_index(file, row[0], "row", rows);
    const std::int64_t j = read_index(file, row[1], "column", columns);
    add(i, j);
    if (kind.mirrored && i != j) {
      (i < j ? above_diagonal : below_diagonal) = true;
      if (above_diagonal && below_diagonal) {
        file.fail(
            "entries lie on both sides of the diagonal, so mirroring could double them; should this be 'general'?");
      }
      add(j, i);
    }
  }
  if (next_row(file, row)) file.fail("the file goes on after its " + std::to_string(entries) + " entries");

  if (has_further_fields)
    result.notices.emplace_back("entries have more fields than the banner calls for; ignored those");
  if (kind.mirrored) result.notices.emplace_back("one triangle is stored; added its mirror image");
  return result;
}

}  // namespace strew::bench
