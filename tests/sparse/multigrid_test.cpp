#include "sparse/amg/multigrid.hpp"

#include <map>
#include <numbers>
#include <set>

#include "kernels/amg/aggregates.hpp"
#include "sparse/amg/aggregation.hpp"
#include "sparse/amg/algebra.hpp"
#include "sparse/amg/coarsening.hpp"
#include "sparse/amg/coarsest.hpp"
#include "sparse/amg/spectrum.hpp"
#include "sparse/vector_algebra.hpp"
#include "tests/support/matrices.hpp"

namespace sparsec::test {
namespace {

SPARSEC_ON_EACH_BACKEND(Multigrid);

template <class T>
using EntryList = std::vector<Entry<T>>;

template <class T>
using EntryMap = std::map<std::pair<GlobalIndex, GlobalIndex>, T>;

/// Rows come in groups of `alike` that have the same columns, `length` of them at most.
template <class T>
EntryList<T> random_entries(GlobalIndex rows, GlobalIndex columns, unsigned length, unsigned alike,
                            std::mt19937& random) {
  EntryList<T> entries;
  for (GlobalIndex first = 0; first < rows; first += alike) {
    std::set<GlobalIndex> pattern;
    for (unsigned k = random() % (length + 1); k > 0; --k) pattern.insert(random() % columns);
    for (unsigned k = 0; k < alike; ++k) {
      for (const GlobalIndex column : pattern)
        entries.push_back({first + k, column, small_number<T>(random)});
    }
  }
  return entries;
}

/// Rows and columns are split evenly, the rows in whole groups.
template <class T>
DeviceRows<T> spread_out(Queue& queue, EntryList<T> entries, GlobalIndex rows, GlobalIndex columns,
                         unsigned alike = 1) {
  const Partition groups = Partition::even(rows / alike, world().size());
  std::erase_if(entries,
                [&](const auto& e) { return groups.owner(e.row / alike) != world().rank(); });
  std::ranges::sort(entries, {}, [](const auto& e) { return std::pair(e.row, e.column); });
  std::vector<GlobalIndex> used;
  for (const Entry<T>& entry : entries) used.push_back(entry.column);
  Columns numbering(world(), Partition::even(columns, world().size()), used);
  std::vector<LocalIndex> starts(groups.count(world().rank()) * alike + 1);
  std::vector<LocalIndex> numbers;
  std::vector<T> values;
  for (const auto& [row, column, value] : entries) {
    ++starts[row - groups.begin(world().rank()) * alike + 1];
    numbers.push_back(numbering.local(column));
    values.push_back(value);
  }
  std::partial_sum(starts.begin(), starts.end(), starts.begin());
  return {std::move(numbering),
          {buffer_of(queue, starts), buffer_of(queue, numbers), buffer_of(queue, values)}};
}

template <class T>
EntryList<T> gathered(Queue& queue, const DeviceRows<T>& matrix) {
  const GlobalIndex first = world().partition_of(matrix.csr.rows()).begin(world().rank());
  const kernels::CsrPattern pattern{queue.fetch(matrix.csr.starts),
                                    queue.fetch(matrix.csr.columns)};
  const auto values = queue.fetch(matrix.csr.values);
  EntryList<T> own;
  for (LocalIndex row = 0; row < pattern.rows(); ++row) {
    for (const LocalIndex entry : pattern.entries_of(row))
      own.push_back({first + row, matrix.columns.global(pattern.columns[entry]), values[entry]});
  }
  return world().gather_lists<Entry<T>>(own);
}

template <class T>
EntryMap<T> map_of(const EntryList<T>& entries) {
  EntryMap<T> table;
  for (const auto& [row, column, value] : entries) table[{row, column}] += value;
  EXPECT_EQ(table.size(), entries.size()) << "an entry is there twice";
  return table;
}

template <class T>
EntryMap<T> times(const EntryMap<T>& left, const EntryMap<T>& right) {
  EntryMap<T> product;
  for (const auto& [place, value] : left) {
    for (auto next = right.lower_bound({place.second, 0});
         next != right.end() && next->first.first == place.second; ++next) {
      product[{place.first, next->first.second}] += value * next->second;
    }
  }
  return product;
}

/// A grid whose rows add up to zero.
EntryList<double> floating_grid(GlobalIndex nx, GlobalIndex ny) {
  EntryList<double> entries = grid_entries<double>(nx, ny, 0);
  std::vector<double> degrees(nx * ny);
  for (const Entry<double>& entry : entries) degrees[entry.row] -= entry.value;
  for (auto& [row, column, value] : entries) value = row == column ? degrees[row] : value;
  return entries;
}

TEST_P(Multigrid, TransposeEqualsThePlainOne) {
  for_each_scalar([&]<class T>() {
    std::mt19937 random(1);
    for (const auto& [rows, columns] : {std::pair{2, 3}, {5000, 37}, {91, 700}}) {
      EntryList<T> entries = random_entries<T>(rows, columns, 9, 1, random);
      const auto result =
          amg::transposed({world(), queue()}, spread_out(queue(), entries, rows, columns));
      for (Entry<T>& entry : entries) entry = {entry.column, entry.row, conjugate(entry.value)};
      EXPECT_TRUE(map_of(gathered(queue(), result)) == map_of(entries)) << rows;
    }
  });
}

TEST_P(Multigrid, GalerkinProductEqualsThePlainOne) {
  struct Shape {
    GlobalIndex rows, inner, columns;
    unsigned length, alike;
  };
  for_each_scalar([&]<class T>() {
    std::mt19937 random(2);
    // The last has rows that overflow every table.
    for (const auto [rows, inner, columns, length, alike] : {Shape{1, 2, 1, 2, 1},
                                                             {150, 401, 50, 9, 1},
                                                             {36, 300, 90, 20, 3},
                                                             {36, 300, 90, 9, 6},
                                                             {4, 3000, 2500, 700, 1}}) {
      const auto r = random_entries<T>(rows, inner, length, alike, random);
      const auto a = random_entries<T>(inner, inner, 12, 1, random);
      const auto p = random_entries<T>(inner, columns, 10, 1, random);
      const auto product = [&](double most) {
        return amg::galerkin({world(), queue()}, spread_out(queue(), r, rows, inner, alike),
                             spread_out(queue(), a, inner, inner),
                             spread_out(queue(), p, inner, columns), alike, most);
      };
      const EntryMap<T> expected = times(times(map_of(r), map_of(a)), map_of(p));
      const auto found = product(expected.size());
      ASSERT_TRUE(found.has_value());
      EXPECT_TRUE(found && map_of(gathered(queue(), *found)) == expected) << rows;
      EXPECT_TRUE(expected.empty() || !product(expected.size() - 1));
    }
  });
}

TEST_P(Multigrid, BlendEqualsAPlainLoop) {
  for_each_scalar([&]<class T>() {
    std::mt19937 random(3);
    constexpr GlobalIndex rows = 61 * 47;
    std::vector<EntryList<T>> matrices{grid_entries<T>(61, 47, 3, 2, -1)};
    for (const unsigned length : {7, 20, 40, 100})
      matrices.push_back(random_entries<T>(rows, rows, length, 1, random));
    matrices.push_back(random_entries<T>(rows, rows, 0, 1, random));
    for (GlobalIndex k = 0; k < 70 * rows; ++k) matrices.back().push_back({k / rows, k % rows, 1});

    const auto x = small_numbers<T>(rows, 1, random);
    const auto b = small_numbers<T>(rows, 1, random);
    for (const EntryList<T>& entries : matrices) {
      DenseRows<T> expected = plain_product(entries, x);
      for (GlobalIndex i = 0; i < rows; ++i)
        expected(i, 0) = -expected(i, 0) + T{2} * b(i, 0) + T{3} * x(i, 0) + T{4} * b(i, 0);
      amg::Operator<T> a({world(), queue()}, spread_out(queue(), entries, rows, rows), true);
      Vectors<T> y = vectors_of(queue(), share_of(b));
      a.blend({-1, 2, 3, 4}, vectors_of(queue(), share_of(x)), vectors_of(queue(), share_of(b)), y);
      EXPECT_EQ(largest_difference(rows_of(queue(), y), share_of(expected)), 0) << entries.size();
    }
  });
}

TEST_P(Multigrid, AggregatesAreCompactAndLeaveOutRowsWithOnlyADiagonal) {
  constexpr GlobalIndex side = 40;
  constexpr GlobalIndex rows = side * side + 7;
  EntryList<float> entries = grid_entries<float>(side, side, 1, -0.25, -0.25);
  for (GlobalIndex row = side * side; row < rows; ++row) entries.push_back({row, row, 1});
  const auto matrix = spread_out(queue(), entries, rows, rows);
  const amg::Aggregates aggregates = amg::aggregate_rows({world(), queue()}, matrix);
  const auto of_row =
      world().gather_lists<GlobalIndex>(queue().fetch(aggregates.of_row).first(matrix.csr.rows()));

  std::map<GlobalIndex, std::vector<GlobalIndex>> members;
  for (GlobalIndex row = 0; row < rows; ++row) members[of_row[row]].push_back(row);
  EXPECT_EQ(members[kernels::no_aggregate].size(), 7);
  EXPECT_EQ(members[kernels::no_aggregate].front(), side * side);
  members.erase(kernels::no_aggregate);
  EXPECT_EQ(std::ssize(members), aggregates.roots.total());
  const auto steps = [](GlobalIndex a, GlobalIndex b) {
    return std::abs(a % side - b % side) + std::abs(a / side - b / side);
  };
  for (const auto& aggregate : members) {
    // A root has all its neighbours, and nothing that is more than two steps away.
    EXPECT_TRUE(std::ranges::any_of(aggregate.second, [&](GlobalIndex root) {
      return std::ranges::all_of(
          std::views::iota(GlobalIndex{0}, side * side), [&](GlobalIndex row) {
            return steps(root, row) == 2 ||
                   (of_row[row] == aggregate.first) == (steps(root, row) < 2);
          });
    }));
  }
}

TEST_P(Multigrid, CoarseLevelRepresentsTheNullspaceAndIsTheGalerkinProduct) {
  // Two uncoupled fields on one grid, with two constants as modes, and then one field alone.
  for (const unsigned block : {2, 1}) {
    const GlobalIndex rows = 120 * GlobalIndex{world().size()} * block;
    EntryList<double> entries;
    for (const auto& [row, column, value] : floating_grid(12, 10 * GlobalIndex{world().size()})) {
      for (unsigned k = 0; k < block; ++k)
        entries.push_back({row * block + k, column * block + k, value});
    }
    const amg::Team team{world(), queue()};
    auto fine = amg::with_unit_diagonal<double>(team, spread_out(queue(), entries, rows, rows),
                                                {.width = block, .block = block});
    const EntryMap<double> a = map_of(gathered(queue(), fine.matrix));
    const auto modes_of = [&](const amg::Problem<double>& level) {
      const auto own = queue().fetch(level.modes.values).first(level.matrix.csr.rows() * block);
      return DenseRows<double>{block, world().gather_lists<double>(own)};
    };
    const DenseRows<double> modes = modes_of(fine);
    const auto next = amg::coarsen(team, std::move(fine), {0.25, 2, true}).next;
    if (!next) FAIL();

    const EntryList<double> p = gathered(queue(), next->prolongation);
    DenseRows<double> coarse_modes = modes_of(next->coarse);
    coarse_modes.values.resize(modes.values.size());
    EXPECT_LT(largest_difference(plain_product(p, coarse_modes), modes), 1e-13);
    const EntryMap<double> expected =
        times(times(map_of(gathered(queue(), next->restriction)), a), map_of(p));
    const EntryMap<double> found = map_of(gathered(queue(), next->coarse.matrix));
    for (const auto& [place, value] : expected) EXPECT_NEAR(found.at(place), value, 1e-13);
  }
}

TEST_P(Multigrid, DenseInverseSolvesRegularAndSingularSystems) {
  for (const auto& entries : {grid_entries<double>(7, 5, 4.5, -1, -1.2), floating_grid(7, 5)}) {
    const amg::Team team{world(), queue()};
    const EntryMap<double> a = map_of(entries);
    const auto inverse = amg::dense_inverse(team, spread_out(queue(), entries, 35, 35));
    for (const auto& [place, value] : times(times(a, map_of(gathered(queue(), inverse))), a))
      EXPECT_NEAR(value, a.contains(place) ? a.at(place) : 0, 1e-12);
  }
}

TEST_P(Multigrid, SpectralRadiusIsJustAboveTheAnalyticOne) {
  // A ring, with ties to the two nearest points on each side.
  constexpr GlobalIndex rows = 3000;
  EntryList<double> entries;
  for (GlobalIndex row = 0; row < rows; ++row) {
    entries.push_back({row, row, 1});
    for (const GlobalIndex distance : {1, 2}) {
      entries.push_back({row, (row + distance) % rows, -0.25});
      entries.push_back({(row + distance) % rows, row, -0.25});
    }
  }
  const amg::Team team{world(), queue()};
  const auto level =
      amg::with_unit_diagonal<double>(team, spread_out(queue(), entries, rows, rows), {});
  amg::Operator<double> a(team, level.matrix);
  constexpr double largest = 25.0 / 16;  // of 1 - (cos t + cos 2t) / 2
  const double radius = amg::spectral_radius(team, level, a, true);
  EXPECT_GT(radius, largest);
  EXPECT_LT(radius, 1.1 * largest);
  EXPECT_EQ(amg::spectral_radius(team, level, a, false), 2);
}

TEST_P(Multigrid, CycleIsHermitianContractsTheErrorAndRepeatsItsBits) {
  constexpr GlobalIndex side = 150;
  const Complex tie = {-std::cos(0.01), std::sin(0.01)};
  const auto entries = grid_entries<Complex>(side, side, 4, tie, conjugate(tie));
  const MatrixRows<Complex> rows = assemble(world(), side * side, share_of(entries));
  std::mt19937 random(4);
  const auto error = small_numbers<Complex>(side * side, 2, random);
  const auto b = plain_product(entries, error);
  const auto product = [](const auto& x, std::size_t j, const auto& y, std::size_t k) {
    Complex sum = 0;
    for (std::size_t i = 0; i < x.size(); ++i) sum += inner_product(x(i, j), y(i, k));
    return sum;
  };
  for (const int degree : {1, 2, 4}) {
    const auto cycle = [&] {
      Log silent;
      const auto m = make_multigrid<Complex>(
          {world(), queue(), silent, rows, {}, 2, true, 1, 0, {.options = {.degree = degree}}});
      Vectors<Complex> z(rows.size(), 2);
      m->apply(vectors_of(queue(), share_of(b)), z, {});
      return DenseRows<Complex>{2, world().gather_lists<Complex>(rows_of(queue(), z).values)};
    };
    DenseRows<Complex> z = cycle();
    EXPECT_EQ(largest_difference(z, cycle()), 0);
    EXPECT_LT(magnitude(product(b, 0, z, 1) - product(z, 0, b, 1)), 1e-12 * product(b, 0, z, 0).re);
    for (std::size_t i = 0; i < z.values.size(); ++i) z.values[i] -= error.values[i];
    EXPECT_LT(product(z, 0, plain_product(entries, z), 0).re,
              0.1 / degree / degree * product(error, 0, b, 0).re);
  }
}

}  // namespace
}  // namespace sparsec::test
