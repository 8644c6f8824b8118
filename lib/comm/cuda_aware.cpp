#include "comm/cuda_aware.hpp"

#include <dlfcn.h>
#include <mpi.h>

#include <cstdint>
#include <optional>

namespace sparsec {
namespace {

/// One of the library's settings, if it has a switch of this name.
std::optional<bool> read_switch(const char* name) {
  int granted = 0;
  if (MPI_T_init_thread(MPI_THREAD_FUNNELED, &granted) != MPI_SUCCESS) return std::nullopt;
  std::optional<bool> result;
  int index = 0;
  int count = 0;
  MPI_T_cvar_handle handle = MPI_T_CVAR_HANDLE_NULL;
  if (MPI_T_cvar_get_index(name, &index) == MPI_SUCCESS &&
      MPI_T_cvar_handle_alloc(index, nullptr, &handle, &count) == MPI_SUCCESS) {
    std::uint64_t value = 0;  // room for a bool or any integer
    if (count == 1 && MPI_T_cvar_read(handle, &value) == MPI_SUCCESS) result = value != 0;
    MPI_T_cvar_handle_free(&handle);
  }
  MPI_T_finalize();
  return result;
}

}  // namespace

bool mpi_is_cuda_aware() {
  // Looked up now, since a job may load another library than the one that sparsec was built on.
  // NOLINTNEXTLINE(cppcoreguidelines-pro-type-reinterpret-cast): that is how dlsym is used
  const auto query = reinterpret_cast<int (*)()>(dlsym(RTLD_DEFAULT, "MPIX_Query_cuda_support"));
  // Open MPI 4 answers for its build, even when the support is switched off.
  return query != nullptr && query() == 1 && read_switch("opal_cuda_support").value_or(true);
}

}  // namespace sparsec
