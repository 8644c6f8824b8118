// A ring of light particles round a star, followed for half an orbit. Each rank has 100 of them.
#include <cmath>
#include <iostream>
#include <numbers>
#include <sparsec/gravity_solver.hpp>
#include <vector>

int main(int argc, char** argv) {
  int granted = 0;
  int rank = 0;
  int ranks = 0;
  MPI_Init_thread(&argc, &argv, MPI_THREAD_FUNNELED, &granted);
  MPI_Comm_rank(MPI_COMM_WORLD, &rank);
  MPI_Comm_size(MPI_COMM_WORLD, &ranks);

  std::vector<double> x;
  std::vector<double> v;
  std::vector<double> masses;
  const auto add = [&](double mass, double radius, double angle) {
    x.insert(x.end(), {radius * std::cos(angle), radius * std::sin(angle), 0});
    v.insert(v.end(), {-radius * std::sin(angle), radius * std::cos(angle), 0});
    masses.push_back(mass);
  };
  for (int k = 100 * rank; k < 100 * (rank + 1); ++k) {
    add(1e-9, 1, 2 * std::numbers::pi * k / (100 * ranks));
  }
  if (rank == 0) add(1, 0, 0);

  sparsec::GravitySolver gravity(MPI_COMM_WORLD, {.softening = 1e-4});
  std::vector<double> a(x.size());
  const double dt = std::numbers::pi / 500;
  for (int step = 0; step < 500; ++step) {
    for (std::size_t k = 0; k < x.size(); ++k) x[k] += dt / 2 * v[k];
    gravity.accelerate(x, masses, a);
    for (std::size_t k = 0; k < x.size(); ++k) v[k] += dt * a[k];
    for (std::size_t k = 0; k < x.size(); ++k) x[k] += dt / 2 * v[k];
  }
  const double error = gravity.measure_error().p99;
  if (rank == 0) std::cout << "from x = 1 to " << x[0] << ", force error " << error << '\n';
  MPI_Finalize();
}
