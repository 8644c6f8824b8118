#include "kernels/opencl/program.hpp"

#include <fmt/ranges.h>

#include <algorithm>
#include <set>
#include <vector>

#include "core/error.hpp"

namespace sparsec::kernels::opencl {
namespace {

/// A file's includes are lines of their own, and each file is taken once.
// NOLINTNEXTLINE(misc-no-recursion)
void append_file(std::string& text, std::string_view name, std::set<std::string_view>& taken) {
  if (!taken.insert(name).second) return;
  std::string_view rest = embedded_file(name);
  if (rest.empty()) throw run_error("the OpenCL source {} was not built into the program", name);

  constexpr std::string_view directive = "#include \"";
  text += fmt::format("#line 1 \"{}\"\n", name);
  for (int number = 1; !rest.empty(); ++number) {
    const std::string_view line = rest.substr(0, rest.find('\n'));
    rest.remove_prefix(std::min(line.size() + 1, rest.size()));
    if (line.starts_with(directive)) {
      append_file(text, line.substr(directive.size(), line.rfind('"') - directive.size()), taken);
      text += fmt::format("#line {} \"{}\"\n", number + 1, name);
    } else {
      text.append(line) += '\n';
    }
  }
}

std::string kernel_text(const Function& function, const Arguments& arguments) {
  std::vector<std::string> parameters;
  std::string passed;
  for (const Argument& argument : arguments.list()) {
    const std::string name = fmt::format("a{}", parameters.size());
    const bool is_last = argument.kind == Argument::Kind::end_of_record;
    if (!is_last && !passed.empty() && !passed.ends_with('{')) passed += ", ";
    switch (argument.kind) {
      case Argument::Kind::number:
        parameters.push_back(fmt::format("{} {}", argument.type, name));
        passed += name;
        break;
      case Argument::Kind::array:
        parameters.push_back(fmt::format("global char* {0}, ulong {0}_offset", name));
        passed += fmt::format("(global void*)({0} + {0}_offset)", name);
        break;
      case Argument::Kind::local:  // its type aligns it
        parameters.push_back(fmt::format("local double4* {}", name));
        passed += fmt::format("(local void*){}", name);
        break;
      case Argument::Kind::record:
        passed += fmt::format("({}){{", argument.type);
        break;
      case Argument::Kind::end_of_record:
        passed += '}';
        break;
    }
  }
  return fmt::format(
      "kernel __attribute__((reqd_work_group_size(GROUP, 1, 1))) void {}({}) {{\n  {}({});\n}}\n",
      kernel_name(function), fmt::join(parameters, ", "), function.name, passed);
}

}  // namespace

void Arguments::push(const Argument& argument) { list_.at(count_++) = argument; }

std::string kernel_name(const Function& function) { return fmt::format("run_{}", function.name); }

std::string program_text(const Function& function, const Arguments& arguments,
                         const Traits& traits) {
  std::string text;
  const auto define = [&](const Constant& constant) {
    if (!constant.name.empty()) {
      text += fmt::format("#define {} {}\n", constant.name, constant.value);
    }
  };
  define({"GROUP", function.group});
  define({"TAKES_PTX", traits.takes_ptx ? 1U : 0U});
  define(function.scalar);
  for (const Constant& constant : function.constants) define(constant);

  std::set<std::string_view> taken;
  append_file(text, function.file, taken);
  return text + kernel_text(function, arguments);
}

}  // namespace sparsec::kernels::opencl
