#include "driver/simulation.hpp"

namespace sparsec {

Summary summarize(const Workplace& workplace, const Simulation& simulation,
                  const Outcome& outcome) {
  Summary summary;
  summary.set("status", outcome.status);
  summary.set("reason", outcome.reason);
  summary.set("version", std::string(version()));
  summary.set("ranks", std::int64_t{workplace.comm->size()});
  summary.set("threads", workplace.settings->get<std::int64_t>("run.threads"));
  summary.set("device", workplace.settings->get<std::string>("run.device"));
  simulation.summarize(summary);
  summary.set("seconds/read", workplace.seconds->read);
  summary.set("seconds/setup", workplace.seconds->setup);
  summary.set("seconds/output", workplace.seconds->output);
  summary.set("seconds/total", workplace.seconds->total.seconds());
  if (const auto& usage = workplace.machine->usage()) usage->summarize(summary);
  return summary;
}

}  // namespace sparsec
