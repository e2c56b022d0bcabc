#define DOCTEST_CONFIG_IMPLEMENT
#include <doctest/doctest.h>

#include <cstdlib>

namespace {

/// doctest passes a run whose filter matches no case.
class EmptyRunCheck final : public doctest::ConsoleReporter {
 public:
  using ConsoleReporter::ConsoleReporter;

  void test_run_end(const doctest::TestRunStats& stats) override {
    ConsoleReporter::test_run_end(stats);
    if (stats.numTestCasesPassingFilters == 0) {
      s << "No test case ran" << '\n' << std::flush;
      std::_Exit(1);
    }
  }
};

}  // namespace

int main(int argc, char** argv) {
  doctest::registerReporter<EmptyRunCheck>("checked", 0, /*isReporter=*/true);
  doctest::Context context;
  context.addFilter("reporters", "checked");
  context.applyCommandLine(argc, argv);
  return context.run();
}
