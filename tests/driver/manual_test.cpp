// Keeps the tables of keys in docs/configuration.md equal to what the program does.
#include <algorithm>
#include <map>
#include <ranges>
#include <set>

#include "core/text.hpp"
#include "driver/jobs/jobs.hpp"
#include "io/text_file.hpp"
#include "tests/support/temporary_folder.hpp"

namespace sparsec::test {
namespace {

std::vector<std::string_view> pieces_between(std::string_view text, char separator) {
  std::vector<std::string_view> pieces;
  for (const auto piece : std::views::split(text, separator)) {
    pieces.push_back(trim({piece.begin(), piece.end()}));
  }
  return pieces;
}

struct ManualRow {
  std::string_view line;
  std::string_view usual;  ///< the column "Default"
  bool may_change;

  /// The default as TOML, unless it is described in words or has a <placeholder>.
  std::optional<std::string_view> plain_default() const {
    if (parse_real(usual)) return usual;
    const bool is_code = usual.starts_with('`') && usual.find_first_of("`<", 1) == usual.size() - 1;
    return is_code ? std::optional(usual.substr(1, usual.size() - 2)) : std::nullopt;
  }

  bool has_no_default() const { return usual.empty() || usual == "none" || usual == "required"; }

  /// The single words that are set as code, with or without quotes.
  std::set<std::string_view> code_words() const {
    std::set<std::string_view> words;
    const auto pieces = pieces_between(line, '`');
    for (std::size_t k = 1; k < pieces.size(); k += 2) {
      const std::string_view word =
          pieces[k].starts_with('"') ? pieces[k].substr(1, pieces[k].size() - 2) : pieces[k];
      if (word.find_first_of(".[ ") == std::string_view::npos) words.insert(word);
    }
    return words;
  }
};

class ManualOfKeys : public ::testing::Test {
 protected:
  void SetUp() override {
    std::string_view text = manual.contents();
    text.remove_prefix(std::min(text.find("## Keys"), text.size()));
    text = text.substr(0, text.find("\n## "));
    while (const auto line = take_line(text)) {
      if (!line->starts_with("| `")) continue;
      const auto cells = pieces_between(*line, '|');
      const std::string_view name = cells.at(1).substr(1, cells.at(1).size() - 2);
      ASSERT_NE(find_key(name), nullptr) << "the program has no key " << name;
      const ManualRow row{*line, cells.at(2), cells.at(3) == "yes"};
      ASSERT_TRUE(rows.emplace(name, row).second) << name << " is listed twice";
    }
    for (const Key& key : all_keys()) {
      ASSERT_TRUE(rows.contains(key.name)) << "the manual lacks " << key.name;
    }
  }

  /// The shortest runs that have, among them, every key with a plain default.
  std::vector<std::vector<std::string>> shortest_runs() const {
    std::vector<std::vector<std::string>> runs{{"matrix.file=a.mtx"}};
    for (const std::string_view model : find_key("matrix.model")->choice_list()) {
      runs.push_back(
          {fmt::format("matrix.model={}", model), "matrix.grid=[2, 2, 2]", "matrix.rhs=ones"});
    }
    const auto add_nbody = [&](std::vector<std::string> flags) {
      flags.insert(flags.end(), {"gravity.softening=0", "time.dt=1", "time.end=1"});
      runs.push_back(std::move(flags));
    };
    for (const std::string_view model : find_key("particles.model")->choice_list()) {
      add_nbody({fmt::format("particles.model={}", model), "particles.count=9"});
    }
    add_nbody({"particles.model=plummer", "particles.count=9", "particles.mass_function=kroupa"});
    add_nbody({"particles.file=" + folder.write("one.txt", "1 0 0 0 0 0 0\n").string(),
               "potential.model=logarithmic", "potential.velocity=1"});
    return runs;
  }

  /// The values that the program gives to keys which these runs leave out.
  std::map<std::string_view, std::set<std::string>> defaults_in_use() const {
    std::map<std::string_view, std::set<std::string>> defaults;
    const Path config = folder.write("run.toml", "\n");
    for (const auto& flags : shortest_runs()) {
      Settings given = Settings::from_file(world(), config);
      given.override_with(flags);
      Settings completed = Settings::from_file(world(), config);
      completed.override_with(flags);
      Log silent;
      choose_job(world(), completed, silent);
      for (const Key& key : all_keys()) {
        if (given.has(key.name) || !completed.has(key.name)) continue;
        defaults[key.name].insert(completed.spelled(key.name));
      }
    }
    return defaults;
  }

  TemporaryFolder folder;
  MappedFile manual{Path(SPARSEC_MANUAL) / "configuration.md"};
  std::map<std::string_view, ManualRow> rows;
};

TEST_F(ManualOfKeys, ListsEachKeyOnceAndMarksThoseThatAResumeMayChange) {
  for (const Key& key : all_keys()) {
    EXPECT_EQ(rows.at(key.name).may_change, key.role != Key::Role::problem) << key.name;
  }
}

TEST_F(ManualOfKeys, NamesAllTheChoicesOfAKeyAndNoOthers) {
  for (const Key& key : all_keys()) {
    if (key.choices.empty()) continue;
    const auto choices = key.choice_list();
    EXPECT_EQ(rows.at(key.name).code_words(), std::set(choices.begin(), choices.end())) << key.name;
  }
}

TEST_F(ManualOfKeys, GivesTheDefaultsThatARunGets) {
  auto defaults = defaults_in_use();
  for (const Key& key : all_keys()) {
    const ManualRow& row = rows.at(key.name);
    if (const auto stated = row.plain_default()) {
      const std::string value = to_toml(parse_assignment(key.name, *stated, "the manual").value);
      EXPECT_THAT(defaults[key.name], ::testing::ElementsAre(value)) << key.name;
    } else {
      EXPECT_EQ(key.fallback, "") << "the manual must give the default of " << key.name;
      EXPECT_TRUE(!row.has_no_default() || defaults[key.name].empty()) << key.name << " has one";
    }
  }
}

}  // namespace
}  // namespace sparsec::test
