#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <random>

#include "analysis/rules/format.h"
#include "analysis/rules/row_metrics.h"
#include "analysis/rules/superbench.h"
#include "sim/simulator.h"
#include "tests/support/cells.h"
#include "tests/support/checks.h"

namespace wiretwin::rules {
namespace {

using namespace testing;

std::string rule(const std::string& name, const std::string& function, const std::string& criteria,
                 const std::string& rest) {
  return fmt::format("    {}: {{function: {}, criteria: '{}', categories: Of{}, {}}}\n", name,
                     function, criteria, name, rest);
}

RuleFile rules_of(const std::string& rules) {
  return read_rules({"rules.yaml", "version: v0.6\nsuperbench:\n  rules:\n" + rules});
}

Verdicts judged(const std::string& results, const std::string& rules,
                const std::string& baseline = "{}", Listing listing = Listing::defective) {
  return judge(read_superbench_results({"results.jsonl", results}), rules_of(rules),
               read_superbench_baseline({"baseline.json", baseline}), listing);
}

std::string names(const Verdicts& verdicts) {
  std::set<std::string> defective;
  for (const NodeVerdict& node : verdicts.nodes) {
    defective.insert(node.name);
  }
  return fmt::to_string(fmt::join(defective, " "));
}

std::string jsonl(const Verdicts& verdicts) {
  return format_verdicts(verdicts, VerdictFormat::jsonl);
}

TEST_CASE("criteria mean what they mean to Python") {
  // Each holds for 3, and not for 5.
  for (const char* body : {"x<4",
                           "2 < x <= 3",
                           "x == 3 != 4",
                           "1 + x * 2 == 7",
                           "-x ** 2 == -9",
                           "10 - x - 2 == 5",
                           "2 ** x ** 2 == 512",
                           "2 ** -x == .125",
                           "-x % 4 == 1",
                           "-x // 2 == -2",
                           "not x > 4",
                           "x == 3 or x > 0 and False",
                           "True if x < 4 else False",
                           "bool(x - 5)",
                           "x < 4e+0",
                           "x < 1_000 / 250",
                           "(x - 3 or 7) == 7",
                           "min(x, 4) == 3",
                           "max(x, 4,) == 4",
                           "abs(1 - x) < 3",
                           "(x < 4) + True == 2",
                           "x == 3 or 1 / (x - 3) < 0",
                           "False if x > 4 else True if x > 2 else False",
                           "x < 4  # slow"}) {
    CAPTURE(body);
    const Criteria criteria = parse_criteria(std::string("lambda x:") + body);
    CHECK(criteria.holds({3}) == true);
    CHECK(criteria.holds({5}) == false);
  }
  CHECK_FALSE(parse_criteria("lambda x: 1 / x > 1").holds({0}).has_value());
}

TEST_CASE("criteria outside the subset are refused, with their file, line and rule") {
  for (const std::string& criteria : std::vector<std::string>{
           "x > 0", "lambda x: y > 0", "lambda x: x", "lambda x: x > 0 or 1", "lambda x: x >",
           "lambda x, y: x > y", "lambda x: len(x) > 0", "lambda x: x.real > 0",
           "lambda x: x[\"a\"] > 0", "lambda x: x = 1", "lambda x: x > 1.2.3", "lambda x: x > 5%",
           "lambda x: x > 0; 1", "lambda x: min(x) > 0", "lambda x: x > \"", "lambda x: x > 1e999",
           "lambda x: " + std::string(40, '(') + "x > 0" + std::string(40, ')'),
           "lambda x: " + std::string(1000, '-') + "x > 0",
           "lambda x: x > " + std::string(3000, '0')}) {
    CAPTURE(criteria);
    CHECK_HOLDS(refusal([&] { rules_of(rule("Slow", "value", criteria, "metrics: a/b")); }),
                "rules.yaml:4: rule 'Slow': criteria: ");
  }
}

TEST_CASE("a rule file is taken as SuperBench takes it, and its faults are named") {
  const RuleFile file = rules_of(
      "    Rule-A: &first\n"
      "      function: value\n"
      "      criteria: lambda x:x>0.05  # bare\n"
      "      categories: Mem\n"
      "      metrics: a/b:\\d+\n"
      "    rule_a: {}\n"
      "    rule_a:\n"
      "      <<: *first\n"
      "      criteria: lambda x: x > 1  # bare too\n"
      "      store: True\n");
  REQUIRE(file.rules.size() == 2);
  CHECK(file.rules[0].name == "Rule-A");
  CHECK(file.rules[0].criteria.value_or(Criteria{}).text == "lambda x:x>0.05");
  CHECK(file.rules[1].criteria.value_or(Criteria{}).text == "lambda x: x > 1");
  CHECK(file.rules[1].entries.at(0).matches("a/b:7"));
  CHECK_HOLDS(file.warnings.at(0), "rules.yaml:10: 'rule_a' replaces the one on line 9");

  for (const auto& [text, message] : std::vector<std::pair<std::string, std::string>>{
           {"", "no rules"},
           {rule("r", "varience", "lambda x:x>0", "metrics: a/b"), "did you mean 'variance'"},
           {rule("r", "value", "lambda x:x>0", "metrics: []"), "it needs `metrics`"},
           {rule("r", "value", "lambda x:x>0", "metrics: a/b, store: 2"), "true or false"},
           {rule("r", "value", "lambda x:x>0", "metrics: a/(b"), "not a regular expression"},
           {rule("r", "multi_rules", "lambda l:l[\"r\"]>0", "store: true"), "not an earlier rule"},
           {"    r: {store: true, metrics: a/b}\n", "it needs `categories`"},
           {"    r: &loop {<<: *loop}\n", "inside its own anchor"},
           {"    r: {}\n---\nmore: 1\n", "second YAML document"}}) {
    const std::string rules = text;
    CHECK_HOLDS(refusal([&] { rules_of(rules); }), message);
  }
}

TEST_CASE("an entry matches within its own benchmark, and within a limit") {
  const auto matches = [](const std::string& entry, const std::string& metric) {
    return MetricPattern(entry, {"rules.yaml"}).matches(metric);
  };
  CHECK(matches("copy/rate", "copy/rate_max:3"));
  CHECK(matches("copy:pinned/a+b", "copy:pinned/a+b"));
  CHECK_FALSE(matches("copy/rate", "gpu-copy/rate"));
  CHECK_FALSE(matches("copy/rate$", "copy/rate:3"));
  CHECK_HOLDS(refusal([&] { matches("a/(b+)+$", "a/" + std::string(60, 'b') + "c"); }), "simplify");
}

TEST_CASE("variance and value give SuperBench's details, and a missing metric alone passes") {
  const std::string results =
      R"({"node": "good", "1copy/rate:1": 20, "1copy/code": 0, "rack": "NaN"})"
      "\r\n\n"
      R"({"node": "slow", "1copy/rate:1": 15, "1copy/code": 0, "1copy/code": 0})"
      "\n"
      R"({"node": "gap", "1copy/rate:1": NaN, "1copy/code": null, "other/x": [-Infinity]})"
      "\n"
      R"({"node": "dead", "1copy/code": 1})";
  const std::string rules = rule("Rate", "variance", "lambda x:x<-0.05", "metrics: 1copy/rate") +
                            rule("Code", "value", "lambda x:max(x,0)>0", "metrics: [1copy/code]");
  const std::string baseline = R"({"1copy/rate": 20, "1copy/code": 0})";
  const Verdicts verdicts = judged(results, rules, baseline);
  CHECK(jsonl(verdicts) ==
        R"j({"index": "slow", "Category": "OfRate", "Defective Details": "1copy/rate:1(B/L: )j"
        R"j(20.0000 VAL: 15.0000 VAR: -25.00% Rule:lambda x:x<-0.05)", "1copy/code": 0, )j"
        R"j("1copy/rate:1": -0.25})j"
        "\n"
        R"j({"index": "dead", "Category": "FailedTest,OfCode", "Defective Details": "1copy/code)j"
        R"j((VAL: 1.0000 Rule:lambda x:max(x,0)>0),1copy/rate:1_miss", "1copy/code": 1, )j"
        R"j("1copy/rate:1": "N/A"})j"
        "\n");
  CHECK_HOLDS(verdicts.warnings.back(), "missing on 'gap'");

  const std::string all =
      format_verdicts(judged(results, rules, baseline, Listing::all), VerdictFormat::json);
  CHECK_HOLDS(all, R"("dead", "diagnosis/accept": false, "diagnosis/issue_num": 2,)");
  CHECK_HOLDS(all, R"("good", "diagnosis/accept": true, "diagnosis/issue_num": 0,)");
  CHECK_HOLDS(all, R"("1copy/rate:1": 15,)");

  CHECK(names(judged(results, rules, R"({"1copy/rate:1": 15, "1copy/rate": 20})")) == "dead");
  CHECK_HOLDS(refusal([&] { judged(results, rules); }), "no baseline for '1copy/rate:1'");
  CHECK_HOLDS(refusal([&] { judged(results, rules, R"({"1copy/rate": 0})"); }), "is 0");
}

TEST_CASE("stored rules fail a node only through multi_rules") {
  const std::string results = R"({"node": "even", "a/bw:0": 10, "a/bw:1": 10}
{"node": "uneven", "a/bw:0": null, "a/bw:1": 10, "a/bw:2": 5}
{"node": "low", "a/bw:0": 5, "a/bw:1": 5}
{"node": "zero", "a/bw:0": 0})";
  const auto with = [&](const std::string& criteria) {
    return judged(results, "    Rates: {store: true, categories: Mem, metrics: a/bw}\n" +
                               rule("Low", "value", "lambda x:x<6", "metrics: a/bw, store: true") +
                               rule("Both", "multi_rules", "lambda label:" + criteria, ""));
  };
  const Verdicts spread =
      with(R"(bool(min(label["Rates"].values()) / max(label["Rates"].values()) < 0.95))");
  CHECK(names(spread) == "uneven");
  CHECK_HOLDS(jsonl(spread), "FailedTest,OfBoth,OfLow");
  CHECK_HOLDS(jsonl(spread), "Both:lambda label:bool(");
  CHECK_HOLDS(spread.warnings.back(), "and so passes, on 'zero'");
  CHECK(names(with(R"(True if label["Low"] >= 2 else False)")) == "low");
  CHECK(names(with(R"(label["Rates"]["a/bw:1"] > 9)")) == "even uneven");
  CHECK_HOLDS(refusal([&] { with(R"(label["Rates"]["a/bw:9"] > 9)"); }), "stores no metric");
  CHECK_HOLDS(refusal([&] { with(R"(label["Rates"] > 9)"); }), "is no number");
}

TEST_CASE("the verdict is the same in any order of keys and lines") {
  const std::string rules =
      rule("Ran", "failure_check", "lambda x:x>0", R"(metrics: 'a/code:\d+')");
  std::vector<std::vector<std::string>> lines;
  for (int node = 0; node < 5; ++node) {
    lines.push_back({fmt::format(R"("node": "n{}")", node)});
    for (int rank = 0; rank < 4; ++rank) {
      if (rank != node) {
        lines.back().push_back(fmt::format(R"("a/code:{}": 0)", rank));
      }
    }
  }
  std::mt19937 random(1);
  std::set<std::string> outputs;
  for (int trial = 0; trial < 20; ++trial) {
    std::ranges::shuffle(lines, random);
    std::string results;
    for (std::vector<std::string>& keys : lines) {
      std::ranges::shuffle(keys, random);
      results += fmt::format("{{{}}}\n", fmt::join(keys, ","));
    }
    CHECK(names(judged(results, rules)) == "n0 n1 n2 n3");
    outputs.insert(jsonl(judged(results, rules)));
  }
  CHECK(outputs.size() == 1);
}

TEST_CASE("input that cannot be judged never passes") {
  const std::string rules = rule("r", "value", "lambda x:x>0", "metrics: [a/b, a/typo]");
  const auto refused = [&](const std::string& results) {
    return refusal([&] { judged(results, rules); });
  };
  CHECK_HOLDS(refused("\n"), "the file is empty");
  CHECK_HOLDS(refused(R"({"node": "n"})"), "no metrics");
  CHECK_HOLDS(refused(R"({"a/b": 0})"), "results.jsonl:1: expected the node's name");
  CHECK_HOLDS(refused("\n{\"node\": \"n\", \"a/b\": 0"), "results.jsonl:2: not valid JSON");
  CHECK_HOLDS(refused(R"({"node": "n", "a/c": 0})"), "no rule matches any metric");
  CHECK_HOLDS(refused(R"({"node": "n", "a/c": 0})"), "such as 'a/c'");
  CHECK_HOLDS(refused(R"({"node": "n", "a/b": null})"), "no node has a value");
  CHECK_HOLDS(refused(R"({"node": "n", "a/b": "error"})"), "not a number");
  CHECK_HOLDS(refused(R"({"node": "n", "a/b": 1, "a/b": 0})"), "is both 1 and 0");

  const std::string results = R"({"node": "n", "a/b": 0})";
  CHECK_HOLDS(judged(results, rules).warnings.at(0), "'a/typo' matches nothing");
  CHECK_HOLDS(
      jsonl(judged(results, rule("r", "failure_check", "lambda x:x>0", "metrics: [a/b, a/gone]"))),
      "a/gone_miss");
}

TEST_CASE("a node's name stays text in a spreadsheet, a page and a terminal") {
  const Verdicts verdicts = judged(R"j({"node": "=1|<b>[a](b)\u001b\n_x_", "a/b": Infinity})j",
                                   rule("r", "value", "lambda x:x>0", "metrics: a/b"));
  CHECK_HOLDS(format_verdicts(verdicts, VerdictFormat::csv), "\n\"'=1|");
  CHECK_HOLDS(format_verdicts(verdicts, VerdictFormat::markdown),
              R"(| =1&#124;&#60;b&#62;&#91;a&#93;(b)  &#95;x&#95; |)");
  CHECK_HOLDS(format_verdicts(verdicts, VerdictFormat::table), "(b)  _x_  defective");
  CHECK_HOLDS(jsonl(verdicts), R"("a/b": "inf")");
}

constexpr const char* kWrites = "transport=roce roce_op=write payload_bytes=64KiB hosts=2";

Plan rows_of(const std::string& csv) {
  static Cells cells;  // A plan refers to its catalog.
  return cells.plan_of({"rows.csv", csv}, kWrites);
}

Verdicts judged(const Plan& plan, const std::string& rules, const Baseline& baseline = {}) {
  return judge(results_of(plan.rows, "rows.csv"), rules_of(rules), baseline, Listing::defective);
}

TEST_CASE("a fleet at half the rate passes a guessed mark, and fails against the model") {
  const double expected = Cells().gbps(kWrites);
  const auto fleet = [&](double share) {
    return rows_of(fmt::format("host,gbps\na,{0}\nb,{0}\nc,{0}\n", expected * share));
  };
  const std::string rules = rule("Slow", "variance", "lambda x:x<-0.1", "metrics: roce/gbps");
  const Baseline model = predicted_baseline(fleet(0.5), sim::Simulator(sim::Fidelity::fast), {});
  CHECK(judged(fleet(0.5), rules, {"guess", {{"roce/gbps", expected / 2}}}).defective == 0);
  CHECK(names(judged(fleet(0.5), rules, model)) == "a b c");
  CHECK_HOLDS(jsonl(judged(fleet(0.5), rules, model)), "VAR: -50.00%");
  CHECK(judged(fleet(0.97), rules, model).defective == 0);
}

TEST_CASE("a host is judged by its pairs, and its peers are spared") {
  // Each pair meets once. Those that `bad` lists get `outcome`.
  const auto blamed = [](const std::string& pairs, const std::string& bad,
                         const std::string& outcome, const std::string& metric = "roce/gbps") {
    std::string csv = "src_host,dst_host,status,gbps\n";
    for (std::size_t at = 0; at < pairs.size(); at += 3) {
      csv += fmt::format("{},{},{}\n", pairs[at], pairs[at + 1],
                         bad.find(pairs.substr(at, 2)) == std::string::npos ? ",100" : outcome);
    }
    return names(judged(rows_of(csv), rule("r", "value", "lambda x:x<90", "metrics: " + metric)));
  };
  const std::string four = "ad bc ab cd ac db";
  CHECK(blamed("ab bc ca", "ab bc", ",50") == "b");
  CHECK(blamed(four, "ad cd db", ",50") == "d");
  CHECK(blamed(four, "ad cd", ",50") == "d");
  CHECK(blamed("ab ba ac ca bc cb", "ab ac", ",50") == "a");
  CHECK(blamed(four, "bc", ",50").empty());
  CHECK(blamed(four, "bc", ",50", "roce/worst_gbps") == "b c");
  CHECK(blamed(four, "ad cd db", "failed,") == "d");
  CHECK(blamed(four, "bc", "timeout,100") == "b c");
  CHECK(blamed("ab", "ab", "failed,") == "a b");
}

TEST_CASE("a measured collective is not held against the host that started it") {
  const Plan plan = rows_of(
      "host,source,collective,ranks,time_us\nlogin,hw,all_reduce,2,900\nb,nccl-tests,all_reduce,2,"
      "900\n");
  CHECK(names(judged(plan, rule("r", "value", "lambda x:x>100", "metrics: all_reduce/time_us"))) ==
        "b ranks started by login");
}

TEST_CASE("cells have metrics of their own, but a host's slow link does not") {
  const Plan plan = rows_of(
      "host,pairs,link_gbps,gbps\na,1,200,100\na,2,200,110\nb,1,200,100\nb,2,200,110\n"
      "c,1,50,49\nc,2,50,49\n");
  const NodeMetrics results = results_of(plan.rows, "rows.csv");
  CHECK(results.metrics ==
        std::vector<std::string>{"roce/gbps:65536:pairs=1", "roce/gbps:65536:pairs=2"});
  CHECK_HOLDS(results.warnings.at(0), "differ in link_gbps");
  const Baseline golden =
      baseline_of(plan.rows, rows_of("pairs,gbps\n1,99\n1,101\n2,110\n4,500\n").rows, "golden.csv");
  CHECK(golden.of("roce/gbps:65536:pairs=1") == 100);
  CHECK(names(judged(plan, rule("r", "variance", "lambda x:x<-0.1", "metrics: roce/gbps"),
                     golden)) == "c");
}

}  // namespace
}  // namespace wiretwin::rules
