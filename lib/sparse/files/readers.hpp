// Each format has a test of a file's first bytes, and a function that opens it.
#pragma once

#include <array>
#include <string_view>

#include "io/tar.hpp"
#include "sparse/files/matrix_file.hpp"

namespace sparsec {

struct OpenRequest {
  const Communicator* comm;
  SharedInput input;  ///< unpacked
  Role role;
  Log* log;
};

/// The first bytes, without a byte order mark: enough to tell any format.
std::string head_of(Input& input);

/// Whether the file starts in a way that only a matrix or vector file does.
bool has_signature(std::string_view head);

/// Whether it is neither binary nor in a format that is known but not read.
bool is_plain_text(std::string_view head);

/// In whichever format it has.
std::unique_ptr<MatrixFile> open_any(const OpenRequest& request);

bool is_market(std::string_view head);
bool is_market_without_banner(std::string_view head, Role role);
std::unique_ptr<MatrixFile> open_market(const OpenRequest& request);

bool is_boeing(std::string_view head);
std::unique_ptr<MatrixFile> open_boeing(const OpenRequest& request);

bool is_petsc(std::string_view head);
std::unique_ptr<MatrixFile> open_petsc(const OpenRequest& request);

bool is_hdf5(std::string_view head);
std::unique_ptr<MatrixFile> open_hdf5(const OpenRequest& request);

std::unique_ptr<MatrixFile> open_archive(const OpenRequest& request);

/// How many numbers the first line of data has; 0 if it holds anything else.
std::size_t number_columns(std::string_view head);
std::unique_ptr<MatrixFile> open_number_table(const OpenRequest& request);

struct InputFormat {
  bool (*starts)(std::string_view head);
  std::unique_ptr<MatrixFile> (*open)(const OpenRequest& request);
};

/// The first whose test passes is taken.
inline constexpr std::array input_formats{
    InputFormat{is_tar, open_archive},    //
    InputFormat{is_hdf5, open_hdf5},      //
    InputFormat{is_petsc, open_petsc},    //
    InputFormat{is_market, open_market},  //
    InputFormat{is_boeing, open_boeing},
};

inline constexpr std::string_view known_formats =
    "sparsec reads Matrix Market, which starts with \"%%MatrixMarket\", Harwell-Boeing, "
    "Rutherford-Boeing, PETSc binary, HDF5 and bare numbers";

}  // namespace sparsec
