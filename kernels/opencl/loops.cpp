#include "kernels/opencl/loops.hpp"

#include <algorithm>

namespace sparsec::kernels::opencl {
namespace {

/// What `contribute` needs.
auto sums_into(Out<double> partials, unsigned group) {
  return record("Sums", partials, Local<double>{std::size_t{2} * group});
}

/// Enough to fill a GPU. Each one more adds to the cost of the sum.
std::size_t most_summing_groups(const Traits& traits) {
  return std::max<std::size_t>(std::size_t{16} * traits.compute_units, 256);
}

}  // namespace

void launch(const OpenCl& opencl, Function function, Grid grid, const Arguments& arguments) {
  if (grid.width == 0 || grid.height == 0) return;
  function.group = group_of(opencl, function);
  opencl.stream->launch(function, grid, arguments);
}

void run_once(const OpenCl& opencl, Function function, const Arguments& arguments) {
  function.group = 1;
  launch(opencl, function, {}, arguments);
}

void for_each_share(const OpenCl& opencl, const Function& function, Extent extent,
                    const Arguments& arguments) {
  const auto groups = divide_up<std::size_t>(extent.length, 2 * group_of(opencl, function));
  launch(opencl, function, {groups, extent.vectors}, arguments);
}

// OpenCL 1.2 promises no order between the groups of one launch, so a second adds up their sums.
void reduce(const OpenCl& opencl, const Function& function, Extent extent, Arguments arguments,
            Totals totals) {
  const unsigned group = group_of(opencl, function);
  const std::size_t count = totals.values.size();
  std::size_t groups = std::max<std::size_t>(divide_up<std::size_t>(extent.length, group), 1);
  if (count > 0) groups = std::min(groups, most_summing_groups(opencl.traits));

  const bool is_final = count == 0 || (groups == 1 && !totals.are_added_to);
  const Out<double> partials =
      is_final ? totals.values : opencl.scratch->take<double>(groups * count);
  arguments.add(sums_into(partials, group));
  launch(opencl, function, {groups, extent.vectors}, arguments);
  if (is_final) return;

  const Function finish{"loops.cl", "add_partials"};
  launch(opencl, finish, {count},
         Arguments(partials, groups, totals.are_added_to,
                   sums_into(totals.values, group_of(opencl, finish))));
}

}  // namespace sparsec::kernels::opencl
