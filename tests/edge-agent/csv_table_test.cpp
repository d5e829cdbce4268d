#include "edge-agent/tables/csv_table.h"

#include <nlohmann/json.hpp>

#include "core/error.h"
#include "core/value_json.h"
#include "tests/support/support.h"

namespace edge::tables {
namespace {

using test::errorOf;

CsvTable stockTable() {
  const Schema schema{"stock",
                      {{"epc", {Kind::kEpc}, true},
                       {"ship_to", {Kind::kText}},
                       {"weight", {Kind::kReal}},
                       {"pieces", {Kind::kInteger}}}};
  return {"stock.csv", schema, {0}};
}

std::string rowsAsJson(const TableChange& change) {
  std::vector<Value> rows;
  rows.reserve(change.rows.size());
  for (const auto& row : change.rows) rows.push_back(Value::ofObject(row));
  return dumpJson(toJson(Value::ofList(rows), {}));
}

std::string faultIn(const std::string& text) {
  return errorOf([&] { stockTable().parse(text); });
}

/// The JSON of one field in a file with this delimiter, or why it is refused.
std::string fieldAs(Type type, const std::string& field, char delimiter = ',') {
  const CsvTable table{"t.csv", {"t", {{"id", {Kind::kText}}, {"x", type}}}};
  try {
    const auto change = table.parse(std::string("id") + delimiter + "x\na" + delimiter + field);
    return dumpJson(toJson(change.rows.at(0).at(1).value, {}));
  } catch (const Error& error) {
    return error.what();
  }
}

TEST_CASE("a CSV file gives the same rows however it was saved") {
  const std::string expected =
      R"([{"epc":"E2801160","ship_to":"Köln, Süd","weight":1.5,"pieces":24},)"
      R"({"epc":"E2801161","ship_to":null,"weight":-0.25,"pieces":null}])";
  for (const char* text : {
           "epc,ship_to,weight,pieces\nE2801160,\"Köln, Süd\",1.5,24\nE2801161,,-0.25,\n",
           "\xEF\xBB\xBF"
           "epc,ship_to,weight,pieces\r\nE2801160,\"Köln, Süd\",1.5,24\r\n"
           "E2801161,,-0.25,",
           "epc,ship_to,weight,pieces\rE2801160,\"Köln, Süd\",1.5,24\rE2801161,,-0.25,\r",
           "sep=;\nEPC;Ship To;Weight;Pieces;;\ne2801160;Köln, Süd;1,5;24,00;;\n;;;;;\n"
           "E2801161;;-0,25;;;\n",
           "Stock of 2 March\n\npieces\tnote\tweight\tship-to\tepc\n"
           "+24\t\"two\nlines\"\t1.50\tKöln, Süd\tE2801160\n\t\t-.25\t\tE2801161\n\n\n",
           " \"epc\" , ship_to , weight , pieces \n \"E2801160\" , \" Köln, Süd\u00A0\" , 1.5 , "
           "24\n"
           "epc,ship_to,weight,pieces\n\"E2801161\",\"\",\"-0.25\",\"\"\n",
       }) {
    CAPTURE(text);
    const test::TempFolder folder;
    CsvTable table = stockTable();
    table.file = folder.write("stock.csv", text);
    const TableChange change = table.read();
    CHECK(change.op == TableChange::Op::kReplace);
    CHECK(rowsAsJson(change) == expected);
  }
}

TEST_CASE("a header alone is an empty table, but an empty file is a fault") {
  CHECK(stockTable().parse("epc,ship_to,weight,pieces\n").rows.empty());
  CHECK(faultIn("") == "stock.csv:1: the file is empty; it needs a header");
  CHECK(faultIn("\n \r\n") == "stock.csv:1: the file is empty; it needs a header");
}

TEST_CASE("a fault in the header names its line and the column") {
  CHECK(faultIn("Stock\nepc;ship_to;wieght;pieces\n") ==
        "stock.csv:2: the header has no column 'weight'; the table stock needs epc, ship_to, "
        "weight, pieces");
  CHECK(faultIn("epc,ship_to,weight,pieces,EPC\n") ==
        "stock.csv:1: the header has the column 'epc' twice");
  CHECK(faultIn(std::string("PK\3\4\0\0", 6)).starts_with("stock.csv:1: this is no text file"));
}

TEST_CASE("a fault in a row names its line and cause") {
  // The first row takes two lines, and a blank one follows.
  const std::string top =
      "epc,ship_to,weight,pieces\r\n3074257BF7194E4000001A85,\"a\r\nb\",1,1\r\n\r\n";
  const std::vector<std::pair<std::string, std::string>> faults{
      {"3.07E+23,a,1,1",
       "epc: '3.07E+23' is not an EPC: a spreadsheet has turned it into a number"},
      {"urn:epc:id:sgtin:0614141.812345.6789,a,1,1",
       "the key 'urn:epc:id:sgtin:0614141.812345.6789' is on line 2 already"},
      {",a,1,1", "epc: it must not be empty"},
      {"E280,a,1", "the row has only 3 of 4 values"},
      {"E280,a,1,5,1", "the row has 5 values and the header 4"},
      {"E280,a,1 kg,1", "weight: '1 kg' is not a number"},
      {"E280,K\xF6ln,1,1", "ship_to: this is not UTF-8"},
      {"E280,5\" pipe,1,1", "a quote is out of place"},
      {"E280,\"a,1,1\r\nE281,b,1,1\r\n", "a quote is opened and never closed"},
      {std::string(20'000, ','), "a row has more than 16384 values"},
  };
  for (const auto& [row, cause] : faults) {
    const std::string expected = "stock.csv:5: " + cause;
    CHECK(faultIn(top + row).substr(0, expected.size()) == expected);
  }
}

TEST_CASE("only all the columns of a key make a repeat") {
  CsvTable table = stockTable();
  table.key = {1, 3};
  const std::string text = "epc,ship_to,weight,pieces\nE280,a,1,1\nE280,a,1,2\nE280,b,1,1\n";
  CHECK(table.parse(text).rows.size() == 3);
  CHECK(errorOf([&] { table.parse(text + "E281,a,2,2\n"); }) ==
        "stock.csv:5: the key 'a', '2' is on line 3 already");
}

TEST_CASE("a number that could have thousands is not guessed at") {
  CHECK(fieldAs({Kind::kReal}, "1.234") == "1.234");
  CHECK(fieldAs({Kind::kReal}, "1,234", ';') == "1.234");
  CHECK(fieldAs({Kind::kReal}, "1.25", ';') == "1.25");
  CHECK(fieldAs({Kind::kReal}, "0.125", ';') == "0.125");
  CHECK(fieldAs({Kind::kReal}, "1.234", ';') ==
        "t.csv:2: x: '1.234' could have decimals or thousands; write 1234 or 1.2340");
  CHECK(fieldAs({Kind::kReal}, "\"1,234\"").find("decimals or thousands") != std::string::npos);
  CHECK(fieldAs({Kind::kInteger}, "1.000").find("decimals or thousands") != std::string::npos);
  CHECK(fieldAs({Kind::kReal}, "1.234,5", ';') == "1234.5");
  CHECK(fieldAs({Kind::kInteger}, "1 234 567") == "1234567");
  CHECK(fieldAs({Kind::kReal}, "1.23,5", ';').find("is not a number") != std::string::npos);
  // Another row shows what the mark means.
  CHECK(fieldAs({Kind::kReal}, "1.234\nb;2.5", ';') == "1.234");
}

TEST_CASE("each type has its spellings in a CSV file") {
  CHECK(fieldAs({Kind::kInteger}, "9007199254740993") == "9007199254740993");
  CHECK(fieldAs({Kind::kInteger}, "2.5") == "t.csv:2: x: '2.5' is not a whole number");
  CHECK(fieldAs({Kind::kInteger}, "1.23E+11").find("rounded") != std::string::npos);
  CHECK(fieldAs({Kind::kReal}, "1.23E+11") == "123000000000.0");
  CHECK(fieldAs({Kind::kReal}, "nan").find("is not a number") != std::string::npos);
  CHECK(fieldAs({Kind::kText}, "00614141") == R"("00614141")");
  CHECK(fieldAs({Kind::kText}, "NULL") == R"("NULL")");
  CHECK(fieldAs({Kind::kText}, "8,06141E+13", ';').find("rounded") != std::string::npos);
  CHECK(fieldAs({Kind::kBoolean}, "TRUE") == "true");
  CHECK(fieldAs({Kind::kBoolean}, "no") == "false");
  CHECK(fieldAs({Kind::kBoolean}, "x").find("is none of") != std::string::npos);
  CHECK(fieldAs({Kind::kDuration}, "1h30m") == "5400.0");
  CHECK(fieldAs({Kind::kDuration}, "1,5", ';') == "1.5");
  CHECK(fieldAs({Kind::kDuration}, "1:30").find("is no duration") != std::string::npos);
  CHECK(fieldAs({Kind::kTime}, "2026-03-02T09:00:00+01:00") == R"("2026-03-02T08:00:00.000Z")");
  CHECK(fieldAs({Kind::kTime}, "02/03/2026").find("day or the month") != std::string::npos);
  CHECK(fieldAs({Kind::kTime}, "02/03/2026\nb,13/03/2026") == R"("2026-03-02T00:00:00.000Z")");
  CHECK(fieldAs({Kind::kList, Kind::kInteger}, "1 | 2|") == "[1,2]");
}

TEST_CASE("a CSV file past a limit is refused") {
  const test::TempFolder folder;
  CsvTable table = stockTable();
  table.file = folder.write("stock.csv", "");
  std::filesystem::resize_file(table.file, kLargestCsvFile + 1);
  CHECK(errorOf([&] { table.read(); }).ends_with("stock.csv: larger than 32 MiB"));
  CHECK(fieldAs({Kind::kList, Kind::kInteger}, std::string(kMostCsvValues, '|')) ==
        "t.csv:2: x: the file has more than 2000000 values");
}

}  // namespace
}  // namespace edge::tables
