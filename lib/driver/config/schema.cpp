#include "driver/config/schema.hpp"

#include <algorithm>
#include <array>

#include "core/names.hpp"
#include "core/text.hpp"

namespace sparsec {
namespace {

using enum Key::Kind;
using enum Key::Scope;
using enum Key::Role;

constexpr auto keys = std::to_array<Key>({
    {"run.output", text, all, changeable},
    {"run.device", word, all, changeable, "'auto'", "auto cpu cuda opencl"},
    {"run.opencl_device", text, all, changeable},
    {"run.threads", count, all, changeable, "0"},
    {"run.stop_after", count, all, changeable, "0"},
    {"run.wall_limit", duration, all, changeable},
    {"run.gpu_messages", word, all, changeable, "'auto'", "auto direct pinned"},
    {"run.trace", flag, all, changeable, "false"},
    {"run.serial_tasks", flag, all, changeable, "false"},

    {"checkpoint.wall_interval", duration, all, changeable, "'10min'"},
    {"checkpoint.steps", count, all, changeable, "0"},
    {"checkpoint.keep", positive_count, all, changeable, "2"},

    {"units.system", word, nbody, problem, "", "galactic cluster solar"},
    {"units.length", length_unit, nbody, problem},
    {"units.velocity", velocity_unit, nbody, problem},
    {"units.mass", mass_unit, nbody, problem},

    {"particles.name", name, nbody, problem},
    {"particles.group", name, nbody, problem},
    {"particles.file", input, particle_file, problem},
    {"particles.columns", words, particle_file, problem},
    {"particles.isolated", flag, particle_file, problem, "false"},
    {"particles.model", word, particle_model, problem, "",
     "plummer hernquist king uniform-sphere disk"},
    {"particles.count", positive_count, particle_model, problem},
    {"particles.mass", positive, particle_model, problem, "1.0"},
    {"particles.virial_radius", positive, particle_model, problem},
    {"particles.scale_radius", positive, particle_model, problem},
    {"particles.half_mass_radius", positive, particle_model, problem},
    {"particles.cutoff", positive, particle_model, problem},
    {"particles.virial_ratio", non_negative, particle_model, problem},
    {"particles.w0", positive, particle_model, problem},
    {"particles.scale_height", positive, particle_model, problem},
    {"particles.toomre_q", positive, particle_model, problem},
    {"particles.mass_function", word, particle_model, problem, "", "equal kroupa"},
    {"particles.mass_range", range, particle_model, problem},
    {"particles.seed", count, particle_model, problem, "1"},
    {"particles.type", count, nbody, problem},
    {"particles.tracer", flag, nbody, problem, "false"},
    {"particles.rotate", vector, nbody, problem, "[0, 0, 0]"},
    {"particles.position", vector, nbody, problem, "[0, 0, 0]"},
    {"particles.velocity", vector, nbody, problem, "[0, 0, 0]"},
    {"particles.units.system", word, nbody, problem, "", "galactic cluster solar"},
    {"particles.units.length", length_unit, nbody, problem},
    {"particles.units.velocity", velocity_unit, nbody, problem},
    {"particles.units.mass", mass_unit, nbody, problem},
    {"particles.units.G", positive, nbody, problem},

    {"gravity.method", word, nbody, problem, "'auto'", "auto direct tree"},
    {"gravity.G", positive, nbody, problem},
    {"gravity.softening", length_by_type, nbody, problem},
    {"gravity.kernel", word, nbody, problem, "'plummer'", "plummer spline additive"},
    {"gravity.accuracy", number, nbody, course, "1e-3"},
    {"gravity.precision", word, nbody, problem, "'auto'", "auto single double"},

    {"potential.name", name, nbody, problem},
    {"potential.group", name, nbody, problem},
    {"potential.model", word, nbody, problem, "",
     "point plummer hernquist nfw miyamoto-nagai logarithmic"},
    {"potential.mass", positive, nbody, problem},
    {"potential.scale_mass", positive, nbody, problem},
    {"potential.scale_radius", non_negative, nbody, problem},
    {"potential.scale_height", positive, nbody, problem},
    {"potential.velocity", positive, nbody, problem},
    {"potential.flattening", positive, nbody, problem},
    {"potential.position", vector, nbody, problem},

    {"time.integrator", word, timed, problem, "",
     "euler leapfrog hermite backward-euler crank-nicolson"},
    {"time.dt", positive_time, timed, course},
    {"time.start", Key::Kind::time, timed, problem},
    {"time.end", Key::Kind::time, timed, goal},
    {"time.adaptive", flag, nbody, problem},
    {"time.eta", positive, nbody, course, "0.02"},

    {"matrix.file", input, matrix, problem},
    {"matrix.model", word, matrix_model, problem, "",
     "poisson poisson27 anisotropic convection elasticity helmholtz"},
    {"matrix.grid", grid, matrix_model, problem},
    {"matrix.anisotropy", positive, matrix_model, problem},
    {"matrix.peclet", non_negative, matrix_model, problem},
    {"matrix.poisson_ratio", number, matrix_model, problem},
    {"matrix.wavenumber", non_negative, matrix_model, problem},
    {"matrix.damping", non_negative, matrix_model, problem},
    {"matrix.rhs", input, matrix, problem, "'auto'", "auto ones zeros row-sums"},
    {"matrix.initial", input, matrix, problem, "", "sine"},
    {"matrix.mass_matrix", input, stepping, problem},
    {"matrix.coordinates", input, matrix, changeable, "", "grid"},
    {"matrix.near_nullspace", input, matrix, changeable},
    {"matrix.format", word, matrix, changeable, "'auto'", "auto csr bcsr sell dia"},
    {"matrix.block_size", block, matrix, changeable},
    {"matrix.precision", word, matrix, problem, "'double'", "single double"},
    {"matrix.partition", word, matrix, changeable, "'auto'", "auto rows graph"},

    {"solver.method", word, matrix, changeable, "'auto'", "auto cg minres bicgstab gmres direct"},
    {"solver.preconditioner", word, matrix, changeable, "'auto'",
     "auto none jacobi point-block-jacobi ilu0 amg"},
    {"solver.restart", positive_count, matrix, changeable, "30"},
    {"solver.sweeps", count, matrix, changeable, "0"},
    {"solver.scaling", word, matrix, changeable, "'auto'", "auto none"},
    {"solver.rtol", non_negative, matrix, goal},
    {"solver.atol", non_negative, matrix, goal, "0.0"},
    {"solver.norm", word, matrix, goal, "'both'", "both plain"},
    {"solver.max_iterations", count, matrix, changeable, "10000"},

    {"solver.amg.strength", number, matrix, changeable},
    {"solver.amg.degree", positive_count, matrix, changeable},
    {"solver.amg.precision", word, matrix, changeable, "", "auto double"},

    {"output.interval", positive_time, timed, course},
    {"output.fields", words, nbody, course, "[]", "acceleration potential"},
    {"output.precision", word, nbody, course, "'double'", "double single"},
    {"output.types", types, nbody, course},
    {"output.lagrangian_fractions", fractions, nbody, problem, "[0.1, 0.5, 0.9]"},
    {"output.energy_warning", positive, nbody, changeable, "0.01"},
    {"output.diagnostics_steps", count, all, changeable, "0"},
});

}  // namespace

std::vector<std::string_view> Key::choice_list() const {
  std::vector<std::string_view> list;
  for (std::string_view rest = choices; !rest.empty();) list.push_back(take_word(rest));
  return list;
}

bool Key::offers(std::string_view choice) const {
  return std::ranges::count(choice_list(), choice) > 0;
}

std::span<const Key> all_keys() { return keys; }

const Key* find_key(std::string_view name) {
  const auto* const found = std::ranges::find(keys, name, &Key::name);
  return found == keys.end() ? nullptr : found;
}

Address address_of(std::string_view name) {
  const std::size_t first = name.find('.');
  const std::size_t second = name.find('.', first + 1);
  const std::string_view root = name.substr(0, first);
  if (second == std::string_view::npos || !is_repeatable(root) ||
      is_units_table(name.substr(0, second))) {
    return {std::string(name)};
  }
  return {std::string(root).append(name.substr(second)),
          std::string(name.substr(first + 1, second - first - 1))};
}

std::optional<std::string_view> nearest_key(std::string_view name) {
  // A key that is spelt right, but stands in the wrong table, beats all others.
  const std::string leaf = lower_case(name.substr(name.rfind('.') + 1));
  std::vector<std::string_view> candidates;
  for (const Key& key : keys) {
    if (lower_case(key.leaf()) == leaf && !key.name.starts_with("particles.units."))
      candidates.push_back(key.name);
  }
  if (!candidates.empty()) return nearest_word(name, candidates).value_or(candidates.front());
  return nearest_word(name, names_in(keys));
}

}  // namespace sparsec
