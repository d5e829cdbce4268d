#include <algorithm>
#include <array>
#include <cctype>
#include <cstdlib>

#include "core/random.h"
#include "tests/rules/rig.h"

namespace edge::rules {
namespace {

/// Between them they use all of the grammar.
constexpr std::array kSeedRules{
    "CREATE RULE r MEMORY 1 MB AS SELECT DISTINCT k, -n * 2 + x / 3 AS v, [n, 1] || [2] FROM a "
    "[RANGE 5 SEC] WHERE k LIKE 'p%' ESCAPE '!' AND n NOT IN (1, 2) OR x BETWEEN 1 AND 2.5",
    "CREATE RULE r AS SELECT k, AVG(x) AS m, COUNT(DISTINCT n) FILTER (WHERE x > 0) FROM a "
    "[PARTITION BY k ROWS 3 RANGE 9 SEC SLIDE 2 SEC] GROUP BY k HAVING MAX(n) IS NOT NULL",
    "CREATE RULE r AS SELECT k, CUMULATIVE_TIME(x > 1) AS held FROM a [RANGE 4 SEC] GROUP BY k "
    "RAISE WHEN held > 1 SEC FOR 2 SEC CLEAR WHEN MKT(x) < 1 EMIT Alert (key = k) WHEN n > 0",
    "CREATE RULE r AS SELECT a.k, COLLECT(t.n) FROM a DELAY 2 SEC JOIN t AS OF a.end ON t.k = a.k "
    "ANTI JOIN b [ROWS 2] ON b.n = t.n LEFT JOIN UNNEST(SPLIT(a.k, 'p')) AS part",
    "CREATE RULE r AS SELECT a.*, b.n FROM a [RANGE 3 SEC] FULL JOIN b [ROWS 2] ON a.k = b.k, t",
    "CREATE RULE r AS SELECT a.k, COUNT(b) FROM SEQ(NOT d y, a, b{1,3}, AND(c, a z, NOT d)) BY k "
    "WITHIN 9 SEC MATCH STRICT CONSUME WHERE b.n > PREVIOUS(b.n) AND d.x = c.x",
    "CREATE RULE r AS SELECT a.n FROM SEQ(OR(a, b?), c+, NOT d) WITHIN 3 SEC MATCH ANY",
    "CREATE RULE r AS SELECT k, SUM(n) AS n FROM a [SESSION 2 SEC] GROUP BY k UNION SELECT k, "
    "CASE n WHEN 1 THEN 2 ELSE CAST(x AS INTEGER) END FROM b INSERT INTO t DELETE FROM t WHERE n = "
    "n",
    "CREATE RULE r AS SELECT (SELECT MAX(n) FROM t WHERE t.k = a.k), LIST(SELECT n FROM b [ROWS "
    "2]) "
    "FROM a WHERE EXISTS (SELECT * FROM presence) OR n IN (SELECT n FROM t) EMIT X (o = {p: [k]})",
    "CREATE STREAM s (e EPC NOT NULL, l LIST OF TEXT); CREATE RULE r AS SELECT GTIN(k), "
    "SUBSTRING(k, n, 2), HOUR(NOW() - 1 DAY), LIST_ITEM(LIST_SORT([x]), n) FROM a /* c */ -- d"};

constexpr std::array kOddWords{"NULL", "''",   "0", "1e308", "9223372036854775807",
                               "[]",   "{}",   "'", "\"",    "/*",
                               "\xFF", "time", "r", "TRUE",  "*",
                               ";"};

using Words = std::vector<std::string>;

/// A word keeps the blank after it.
Words wordsOf(std::string_view text) {
  const auto in_word = [](unsigned char letter) { return std::isalnum(letter) || letter == '_'; };
  Words words(1);
  for (const char letter : text) {
    const std::string& last = words.back();
    const bool goes_on = letter == ' ' || last.empty() || (in_word(letter) && in_word(last.back()));
    (goes_on ? words.back() : words.emplace_back()) += letter;
  }
  return words;
}

std::string mutantOf(const std::vector<Words>& corpus, Random& random) {
  Words words = corpus[random.below(corpus.size())];
  for (std::uint32_t edits = 1 + random.below(2); edits > 0; --edits) {
    const Words& donor = corpus[random.below(corpus.size())];
    const std::size_t from = random.below(donor.size());
    const auto place = words.begin() + random.below(words.size());
    const std::uint32_t edit = random.below(6);
    if (edit == 0) words.erase(place);
    if (edit == 1) words.insert(place, donor[from]);
    if (edit == 2) *place = donor[from];
    if (edit == 3) *place = std::string(kOddWords[random.below(kOddWords.size())]) + " ";
    if (edit == 4) std::iter_swap(place, words.begin() + random.below(words.size()));
    if (edit == 5) {
      const auto part = std::span(donor).subspan(from);
      const auto length = std::min<std::ptrdiff_t>(std::ssize(part), 1 + random.below(8));
      words.insert(place, part.begin(), part.begin() + length);
    }
  }
  std::string text;
  for (const std::string& word : words) text += word;
  return text;
}

/// False when the text is refused, which must be with one line that says where.
bool loadsAndRuns(const std::string& text) {
  CAPTURE(text);
  std::optional<Rig> rig;
  try {
    rig.emplace("CREATE TABLE t (k TEXT PRIMARY KEY, n INTEGER) HISTORY 1 MIN;\n" + text);
  } catch (const Error& error) {
    const std::string message = error.what();
    CHECK_MESSAGE((message.starts_with("rules.sql:") && !mentions(message, "\n")), message);
    return false;
  }
  for (const std::string& rule : rig->engine().ruleNames()) {
    CHECK_FALSE(rig->engine().explain(rule).empty());
  }
  rig->feed(R"(0 table name=t op=upsert rows=[{"k":"p","n":1},{"k":"q"}]
               1 a k=p n=1 x=2; 1 b k=p n=1; 2 a; 2 b k=p n=2 x=0; 3 c k=p x=1; 3 a k=p n=0 x=3
               4 d k=q n=-1; 30)");
  for (const OwnedEvent& row : rig->output()) {
    const std::vector<Field>& columns = rig->catalog()[row.stream].fields;
    REQUIRE(row.fields.size() == columns.size());
    for (std::size_t i = 0; i < columns.size(); ++i) {
      CHECK((row.fields[i].isNull() || row.fields[i].kind() == columns[i].type.kind));
    }
  }
  return true;
}

TEST_CASE("a mutated rule is refused with its place, or runs and gives rows of its types") {
  std::vector<Words> corpus;
  for (const char* rule : kSeedRules) {
    CHECK_MESSAGE(loadsAndRuns(rule), std::string(rule));
    corpus.push_back(wordsOf(rule));
  }
  const char* seeds = std::getenv("EDGE_RULE_SEEDS");
  const int mutants = 100 * (seeds != nullptr ? std::stoi(seeds) : 30);
  Random random(1);
  int loaded = 0;
  for (int count = 0; count < mutants; ++count) loaded += loadsAndRuns(mutantOf(corpus, random));
  CHECK(loaded > mutants / 50);
}

TEST_CASE("a rule that is cut off anywhere is refused with its place, or runs") {
  const std::string rule = kSeedRules.back();
  for (std::size_t length = 0; length < rule.size(); ++length) loadsAndRuns(rule.substr(0, length));
}

}  // namespace
}  // namespace edge::rules
