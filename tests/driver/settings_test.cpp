#include "driver/config/settings.hpp"

#include "driver/diagnostics.hpp"
#include "driver/jobs/solve_options.hpp"
#include "nbody/gravity/choice.hpp"
#include "sparse/krylov/method.hpp"
#include "tests/support/temporary_folder.hpp"

namespace sparsec::test {
namespace {

using ::testing::HasSubstr;

constexpr std::string_view nbody_config = R"([particles]
model = "plummer"
count = 1e3
[time]
dt = 0.1
end = 1
[gravity]
softening = 0
)";

class Config : public ::testing::Test {
 protected:
  Settings load(std::string_view text, const std::vector<std::string>& flags = {}) {
    Settings settings = Settings::from_file(world(), folder.write("run.toml", text));
    settings.override_with(flags);
    Log silent;
    choose_job(world(), settings, silent);
    return settings;
  }

  std::string refusal_with(std::string_view more, const std::vector<std::string>& flags = {}) {
    return error_of([&] { load(fmt::format("{}{}", nbody_config, more), flags); });
  }

  TemporaryFolder folder;
};

TEST_F(Config, AMistakeIsNamedWithItsLineAndARemedy) {
  EXPECT_THAT(
      refusal_with("softning = 1"),
      HasSubstr("run.toml:9: unknown key gravity.softning; did you mean gravity.softening?"));
  EXPECT_THAT(refusal_with("dt = 1"), HasSubstr("did you mean time.dt?"));
  EXPECT_THAT(refusal_with("[outptu]"),
              HasSubstr("run.toml:9: unknown table [outptu]; did you mean output?"));
  EXPECT_THAT(refusal_with("", {"cooling.table=solar"}), HasSubstr("configuration.md lists"));
  EXPECT_THAT(
      refusal_with("G = nan"),
      ::testing::EndsWith("run.toml:9: gravity.G must be a finite number above 0, but is nan"));
  EXPECT_THAT(refusal_with("G = -0.03"), ::testing::EndsWith("but is -0.03"));
  EXPECT_THAT(refusal_with("G = '1'"), HasSubstr("run.toml:9: gravity.G must be"));
  EXPECT_THAT(refusal_with("kernel = 'cubic'"), HasSubstr("one of plummer, spline, additive"));
  EXPECT_THAT(refusal_with("kernel = spline"), HasSubstr("run.toml:9: this is not valid TOML"));
  EXPECT_THAT(refusal_with("[solver]\nrtol = 1"),
              HasSubstr("run.toml:10: solver.rtol has no meaning"));
  EXPECT_THAT(refusal_with("[matrix]\nmodel = 'poisson'"), HasSubstr("not both"));
  EXPECT_THAT(refusal_with("", {"particles.count=2.5"}),
              HasSubstr("--set: particles.count must be a whole"));
  EXPECT_THAT(refusal_with("", {"time.end"}), HasSubstr("expected table.key=value"));
  EXPECT_THAT(error_of([&] { load(nbody_config.substr(0, nbody_config.find("[gravity]"))); }),
              HasSubstr("gravity.softening is missing"));
}

TEST(Schema, OffersTheWordsThatTheSolversKnow) {
  const auto choices = [](std::string_view key) {
    std::vector<std::string_view> words = find_key(key)->choice_list();
    std::erase(words, "auto");
    return words;
  };
  EXPECT_EQ(choices("gravity.method"), force_method_names.all());
  EXPECT_EQ(choices("gravity.kernel"), softening_kernel_names.all());
  EXPECT_EQ(choices("gravity.precision"), precision_names.all());
  EXPECT_EQ(choices("solver.method"), method_names());
  EXPECT_EQ(choices("solver.preconditioner"), preconditioner_names());
}

TEST_F(Config, SetTakesTomlValuesAndBareWords) {
  const Settings settings =
      load(nbody_config,
           {"gravity.kernel=spline", "time.dt=.5", "run.output=2024", "run.wall_limit=01:30:00",
            "particles.position=[1, 2]", "output.fields=potential,acceleration"});
  EXPECT_TRUE(settings.is("gravity.kernel", "spline"));
  EXPECT_EQ(settings.get<double>("time.dt"), 0.5);
  EXPECT_TRUE(settings.is("run.output", "2024"));
  EXPECT_EQ(settings.get<double>("run.wall_limit"), 5400);
  EXPECT_EQ(settings.spelled("particles.position"), "[1.0, 2.0, 0.0]");
  EXPECT_EQ(settings.spelled("output.fields"), R"(["potential", "acceleration"])");
}

TEST_F(Config, SofteningMayBeATableByType) {
  const Settings settings = load(nbody_config, {"gravity.softening={2=1, 1=0.4}"});
  EXPECT_EQ(load(settings.to_config()).spelled("gravity.softening"), "{1 = 0.4, 2 = 1.0}");
  const auto refusal = [&](const std::string& value) {
    return refusal_with("", {"gravity.softening=" + value});
  };
  EXPECT_THAT(refusal("{2=1}"), HasSubstr("particles of type 1, but gravity.softening has no"));
  EXPECT_THAT(refusal("{1=1, 6=1}"), HasSubstr("types are from 0 to 5"));
  EXPECT_THAT(refusal("{1=-2}"), HasSubstr("from 0 up for type 1, but is -2"));
  EXPECT_THAT(refusal("{}"), HasSubstr("like {1 = 0.4, 2 = 0.1}"));
}

TEST_F(Config, AModelTakesOnlyItsOwnKeys) {
  EXPECT_THAT(refusal_with("", {"particles.cutoff=9"}), HasSubstr("only for the model hernquist"));
  EXPECT_THAT(refusal_with("", {"particles.model=hernquist", "particles.cutoff=0.5"}),
              HasSubstr("particles.cutoff must be from 1 to"));
  EXPECT_EQ(load(nbody_config, {"particles.model=hernquist"}).get<double>("particles.cutoff"), 100);
}

TEST_F(Config, TheTreeRefusesWhatItCannotDo) {
  for (const char* accuracy : {"0", "9e-7", "0.011"}) {
    EXPECT_THAT(refusal_with(fmt::format("accuracy = {}", accuracy)),
                HasSubstr("run.toml:9: gravity.accuracy must be from 1e-6 to 1e-2"));
  }
  EXPECT_EQ(refusal_with("accuracy = 1e-6\nmethod = 'tree'"), "");
  EXPECT_EQ(refusal_with("accuracy = 1e-2\nkernel = 'additive'"), "");
  EXPECT_THAT(refusal_with("kernel = 'additive'\nmethod = 'tree'"),
              HasSubstr("run.toml:9: the tree has no expansion"));
}

TEST_F(Config, MultigridHasANestedTable) {
  const std::string matrix = "[matrix]\nfile = 'a.mtx'\n";
  const Settings settings =
      load(matrix + "[solver.amg]\nstrength = 0.5", {"solver.amg.precision=double"});
  const AmgOptions options = solver_options_of(load(settings.to_config())).amg;
  EXPECT_EQ(options.strength, 0.5);
  EXPECT_EQ(options.degree, AmgOptions{}.degree);
  EXPECT_FALSE(options.single);

  const auto refusal = [&](const std::string& more) {
    return error_of([&] { load(matrix + more); });
  };
  EXPECT_THAT(refusal("[solver.amg]\ndegre = 1"), HasSubstr("did you mean solver.amg.degree?"));
  EXPECT_THAT(refusal("[solver]\nstrength = 1"), HasSubstr("did you mean solver.amg.strength?"));
  EXPECT_THAT(refusal("[amg]"), HasSubstr("did you mean solver.amg?"));
  EXPECT_THAT(refusal("[solver.agm]"), HasSubstr("unknown table [solver.agm]"));
  EXPECT_THAT(refusal("[solver]\namg = 1"), HasSubstr("written [solver.amg]"));
  EXPECT_THAT(refusal("[solver.amg]\ndegree = 9"), HasSubstr(":4: solver.amg.degree must be at"));
  EXPECT_THAT(refusal("[solver.amg]\nstrength = 1.1"), HasSubstr("from 0 to 1"));
  EXPECT_THAT(refusal("block_size = [2, 3]\n[solver]\npreconditioner = 'amg'"),
              HasSubstr("amg needs square blocks"));
}

TEST_F(Config, InputsLieBesideTheConfigUnlessAFlagNamesThem) {
  const Settings settings = load("[matrix]\nfile = 'a.mtx'", {"matrix.rhs=b.mtx"});
  EXPECT_EQ(settings.input("matrix.file"), folder.path() / "a.mtx");
  EXPECT_EQ(settings.input("matrix.rhs"), std::filesystem::current_path() / "b.mtx");
}

TEST_F(Config, ResolvedSettingsReadBackTheSameWhateverTheirText) {
  const std::string name = "a \"b\" \\ 'c'\n[x] é";
  const Settings first = load(nbody_config, {"run.output=" + name, "gravity.G=4.30091e-6"});
  const Settings again = load(first.to_config());
  EXPECT_EQ(again.get<std::string>("run.output"), name);
  EXPECT_EQ(again.get<double>("gravity.G"), 4.30091e-6);
  EXPECT_EQ(again.to_config(), first.to_config());
}

TEST(Diagnostics, RowsThinOutTenfoldPerDecade) {
  const Diagnostics diagnostics(0);
  int rows = 0;
  for (int step = 0; step < 1000000; ++step) rows += diagnostics.due(step) ? 1 : 0;
  EXPECT_EQ(rows, 10000 + 9000 + 9000);
}

}  // namespace
}  // namespace sparsec::test
