#include "sparse/files/matrix_file.hpp"

#include <array>

#include "core/text.hpp"
#include "io/gzip.hpp"
#include "io/text_scan.hpp"
#include "sparse/files/readers.hpp"

namespace sparsec {
namespace {

struct ForeignFormat {
  std::string_view signature;
  std::string_view verdict;
};

constexpr std::string_view utf16 = "UTF-16 text; save it as UTF-8";

constexpr auto foreign_formats = std::to_array<ForeignFormat>({
    {"BZh", "compressed with bzip2; unpack it first, with bunzip2 or tar xf"},
    {"\xfd\x37zXZ", "compressed with xz; unpack it first, with unxz or tar xf"},
    {"\x28\xb5\x2f\xfd", "compressed with zstd; unpack it first, with unzstd or tar xf"},
    {"\x1f\x9d", "packed with compress; unpack it first, with gunzip"},
    {"\x1f\x8b", "compressed twice; unpack it once, with gunzip"},
    {"PK\x03\x04",
     "a zip archive or an .npz file; unzip it, or save the matrix with "
     "scipy.io.mmwrite(\"a.mtx\", scipy.sparse.load_npz(file))"},
    {"\x93NUMPY", "a NumPy array; save it with numpy.savetxt or scipy.io.mmwrite"},
    {"MATLAB ",
     "a MATLAB file; download its Matrix Market form, or load it with scipy.io.loadmat and save "
     "the matrix with scipy.io.mmwrite"},
    {"version https://git-lfs", "a Git LFS pointer; fetch the file itself, with git lfs pull"},
    {"\xff\xfe", utf16},
    {"\xfe\xff", utf16},
});

bool is_binary(std::string_view head) { return head.substr(0, 1024).find('\0') < head.size(); }

const ForeignFormat* foreign_format_of(std::string_view head) {
  const auto* found = std::ranges::find_if(foreign_formats, [&](const ForeignFormat& other) {
    return head.starts_with(other.signature);
  });
  return found == foreign_formats.end() ? nullptr : found;
}

}  // namespace

StoredRows MatrixFile::read(const Communicator& comm, Role part) {
  StoredRows stored = read_part(comm, part);
  const std::span<const double> numbers = stored.values.numbers();
  std::size_t bad = numbers.size();
#pragma omp parallel for reduction(min : bad) if (numbers.size() > 1000000)
  for (std::size_t k = 0; k < numbers.size(); ++k) {
    if (!std::isfinite(numbers[k])) bad = std::min(bad, k);
  }
  comm.agree([&] {
    if (bad == numbers.size()) return;
    throw input_error("{}: the value in {}{} is {}, but must be a finite number", outline().place,
                      stored.place_of(bad / stored.values.parts()),
                      part == Role::matrix ? "" : " of the vectors that come with the matrix",
                      numbers[bad]);
  });
  return stored;
}

std::string head_of(Input& input) { return input.bytes(start_of_text(input), 1 << 16); }

bool has_signature(std::string_view head) {
  return std::ranges::any_of(input_formats,
                             [&](const InputFormat& format) { return format.starts(head); });
}

bool is_plain_text(std::string_view head) {
  return foreign_format_of(head) == nullptr && !is_binary(head);
}

std::unique_ptr<MatrixFile> open_any(const OpenRequest& request) {
  const std::string& name = request.input->name();
  const std::string head = head_of(*request.input);
  for (const InputFormat& format : input_formats) {
    if (format.starts(head)) return format.open(request);
  }
  if (const ForeignFormat* foreign = foreign_format_of(head)) {
    throw input_error("{} is {}", name, foreign->verdict);
  }
  if (is_binary(head)) throw input_error("{} is an unknown binary file; {}", name, known_formats);
  if (head.empty()) throw input_error("{} is empty", name);

  if (is_market_without_banner(head, request.role)) return open_market(request);
  if (request.role == Role::rhs || request.role == Role::guess || number_columns(head) > 0) {
    return open_number_table(request);
  }
  throw input_error("{}:1: the format is not known; {}", name, known_formats);
}

std::unique_ptr<MatrixFile> open_matrix_file(const Communicator& comm, const Path& path, Role role,
                                             Log& log) {
  SharedInput input;
  comm.agree([&] { input = unpacked(open_input(path)); });
  return open_any({&comm, input, role, &log});
}

}  // namespace sparsec
