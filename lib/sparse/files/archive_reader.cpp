// Tar archives, as the SuiteSparse collection hands them out: name/name.mtx or name/name.rb is the
// matrix, name/name_b.mtx its right-hand sides, and there may be other files beside them.
#include "core/text.hpp"
#include "io/gzip.hpp"
#include "io/tar.hpp"
#include "sparse/files/readers.hpp"
#include "sparse/files/typed_rows.hpp"

namespace sparsec {
namespace {

/// Without the folder, the extension and a further .gz.
std::string stem_of(const Path& path) {
  return ends_in_gz(path) ? path.stem().stem() : path.stem();
}

/// The member that is named like its folder, or else the one whose name starts all the others.
const TarMember& choose_matrix(const std::string& archive, std::span<const TarMember> members) {
  std::string names;
  for (const TarMember& member : members) {
    const std::string stem = stem_of(member.path);
    const auto belongs = [&](const TarMember& other) {
      return &other == &member || stem_of(other.path).starts_with(stem + "_");
    };
    const auto shares_folder = [&](const TarMember& other) {
      return other.path.parent_path() == member.path.parent_path();
    };
    if (std::ranges::all_of(members, belongs) || (stem == member.path.parent_path().filename() &&
                                                  std::ranges::all_of(members, shares_folder))) {
      return member;
    }
    if (names.size() < 200) names += (names.empty() ? "" : ", ") + member.path.string();
  }
  if (members.empty()) {
    throw input_error("{} is an archive with no matrix in a format that sparsec reads", archive);
  }
  throw input_error("{} holds several matrices ({}); unpack it with tar xf, and name one", archive,
                    names);
}

class ArchiveFile final : public MatrixFile {
 public:
  explicit ArchiveFile(const OpenRequest& request) {
    std::vector<TarMember> members;
    Path nested;
    for (const TarMember& member : list_tar(request.input)) {
      const std::string head = head_of(*unpacked(member.contents));
      if (is_tar(head)) {
        nested = member.path;
      } else if (has_signature(head)) {
        members.push_back(member);
      }
    }
    if (members.empty() && !nested.empty()) {
      throw input_error("{} holds another archive, {}; unpack it with tar xf, and name that",
                        request.input->name(), in_quotes(nested.string()));
    }
    const TarMember& matrix = choose_matrix(request.input->name(), members);
    matrix_ = open_any({request.comm, unpacked(matrix.contents), request.role, request.log});
    outline_ = matrix_->outline();
    outline_.format += fmt::format(", as {} in a tar archive", matrix.path.string());

    const auto rhs = std::ranges::find_if(members, [&](const TarMember& member) {
      return stem_of(member.path) == stem_of(matrix.path) + "_b";
    });
    if (rhs == members.end()) return;
    rhs_ = open_any({request.comm, unpacked(rhs->contents), Role::rhs, request.log});
    outline_.rhs_count = rhs_lies_flat() ? 1 : rhs_->outline().columns;
    outline_.complex_vectors = rhs_->outline().complex();
    outline_.has_guess = false;
  }

  const Outline& outline() const override { return outline_; }

 private:
  bool rhs_lies_flat() const {
    return rhs_->outline().rows == 1 && rhs_->outline().columns == outline_.rows;
  }

  StoredRows read_part(const Communicator& comm, Role part) override {
    if (part != Role::rhs || !rhs_) return matrix_->read(comm, part);
    const Outline& rhs = rhs_->outline();
    if (rhs.rows == outline_.rows) return rhs_->read(comm);
    if (rhs_lies_flat()) return stood_upright(comm, rhs_->read(comm), rhs.place);
    throw input_error("{}: the right-hand side is {} by {}, but the matrix has {}", rhs.place,
                      rhs.rows, rhs.columns, counted(outline_.rows, "row"));
  }

  std::unique_ptr<MatrixFile> matrix_;
  std::unique_ptr<MatrixFile> rhs_;
  Outline outline_;
};

}  // namespace

std::unique_ptr<MatrixFile> open_archive(const OpenRequest& request) {
  return std::make_unique<ArchiveFile>(request);
}

}  // namespace sparsec
