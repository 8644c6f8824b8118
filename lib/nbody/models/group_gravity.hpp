#pragma once

#include "kernels/gravity/external_field.hpp"
#include "nbody/models/model.hpp"

namespace sparsec {

/// Models and fixed fields that share a centre, and are to be in equilibrium together.
struct ModelGroup {
  std::vector<ParticleModel> models;
  std::vector<ExternalField> fields;
  double gravitational_constant = 1;
};

/// The smooth gravity that one model of a group feels, in units where G and that model's mass and
/// scale radius are 1.
class GroupGravity {
 public:
  /// `member` refers to one of the group's own models. The group must outlive this.
  GroupGravity(const ModelGroup& group, const ParticleModel& member);

  /// Whether the member feels nothing but itself.
  bool is_alone() const { return alone_; }

  /// The pull to the centre, averaged over directions.
  std::function<double(double radius)> mean_pull() const;

  std::vector<MeridianPull> pulls(const MeridianGrid& grid) const;

  /// Of all the disks that have mass. Zero if there are none.
  double disk_surface_density(double radius) const;

 private:
  struct Source {
    const ParticleModel* model;
    double scale_radius;
    double pull_unit;      ///< its mass over its squared scale radius
    SofteningCloud cloud;  ///< in its own scale radii

    bool is_disk() const { return model->kind == ParticleModel::Kind::disk; }
    std::function<double(double)> mean_pull() const;
    std::vector<MeridianPull> pulls(MeridianGrid grid) const;
  };

  MeridianPull pull_of_fields(double radius, double height) const;

  std::vector<Source> sources_;
  std::span<const ExternalField> fields_;
  double length_unit_;
  double pull_unit_;
  bool alone_;
};

}  // namespace sparsec
