// What a binary or HDF5 format provides, so that any number of ranks can read its snapshots.
#pragma once

#include <memory>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "io/input.hpp"
#include "nbody/files/particle_file.hpp"

namespace sparsec {

/// SWIFT has seven types, and GADGET-4 as many as it was built with.
constexpr int most_stored_types = 16;
using StoredCounts = std::array<GlobalIndex, most_stored_types>;

/// Its counts have been checked against the data.
struct PieceHeader {
  ParticleFileFacts facts;  ///< but for `counts`, `pieces` and `cosmological`
  StoredCounts counts{};
  StoredCounts totals{};  ///< of the whole snapshot; all 0 if the writer left them out
  GlobalIndex files = 1;  ///< of the whole snapshot; below 1 if the writer left it out
  bool has_ids = true;
  Path id_file;      ///< holds the ids, in place of the piece
  Path first_piece;  ///< set only if this file does no more than point to the pieces
  std::vector<std::string> notes;
};

/// One file of a snapshot, opened by one rank for itself.
class Piece {
 public:
  Piece() = default;
  Piece(const Piece&) = delete;
  Piece& operator=(const Piece&) = delete;
  virtual ~Piece() = default;

  const PieceHeader& header() const { return header_; }

  /// Fills in all but the labels, from particle `first` of this type on. Returns false if an id is
  /// missing, or is not a whole number from 0 up.
  virtual bool read(int type, GlobalIndex first, std::span<Particle> into) = 0;

 protected:
  PieceHeader& own_header() { return header_; }

 private:
  PieceHeader header_;
};

// Each format has a test of a file's first bytes, and a way to open one that passes it.
bool starts_gadget_hdf5(std::string_view head);
std::unique_ptr<Piece> open_gadget_hdf5(const Path& path);

bool starts_gadget_binary(std::string_view head);
std::unique_ptr<Piece> open_gadget_binary(const Path& path);

bool starts_tipsy(std::string_view head);
std::unique_ptr<Piece> open_tipsy(const Path& path);

}  // namespace sparsec
