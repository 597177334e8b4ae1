#include "importers/snapshot/pickle.h"

#include <string>

#include "tests/support/catch.h"
#include "tests/support/traces.h"

using namespace warpline;
using namespace warpline::test;
using namespace std::string_literals;

namespace {

std::string faultOfPickle(const std::string& bytes) {
  try {
    Job job;
    static_cast<void>(Pickle(bytes, job));
  } catch (const std::exception& error) {
    return error.what();
  }
  return "";
}

std::string repeatedBytes(const std::string& bytes, std::size_t count) {
  std::string all;
  for (std::size_t i = 0; i < count; ++i) all += bytes;
  return all;
}

}  // namespace

TEST_CASE("a pickle's numbers, texts and tuples are read, and a remembered list is shared") {
  Job job;
  const std::string bytes =
      "\x80\x02]q\x00("
      "K\xFFM\x01\x02J\xFE\xFF\xFF\xFF\x8A\x06\x00\x00\x00\x00\x00\x7F\x8A\x01\x80X\x02\x00\x00\x00hi\x88N\x86h\x00"
      "e."s;
  const Pickle pickle(bytes, job);
  const auto items = pickle.items(pickle.root());
  REQUIRE(items.size() == 8);
  CHECK(pickle.integer(items[0]) == 255);
  CHECK(pickle.integer(items[1]) == 513);
  CHECK(pickle.integer(items[2]) == -2);
  CHECK(pickle.integer(items[3]) == 0x7F0000000000);
  CHECK(pickle.integer(items[4]) == -128);
  CHECK(pickle.text(items[5]) == "hi");
  CHECK(pickle.isTrue(pickle.items(items[6])[0]));
  CHECK(items[7] == pickle.root());
}

TEST_CASE("every opcode of a pickle that is not plain data is refused") {
  const std::string data = "().GJKMNX]aehjqrstu}\x80\x85\x86\x87\x88\x89\x8A\x8C\x94\x95";
  for (int opcode = 0; opcode < 256; ++opcode) {
    CAPTURE(opcode);
    const std::string fault = faultOfPickle("\x80\x04N"s + static_cast<char>(opcode) + ".");
    CHECK((fault.find("more than plain data") == std::string::npos) ==
          (data.find(static_cast<char>(opcode)) != std::string::npos));
  }
}

TEST_CASE("a damaged pickle is refused with its cause") {
  CHECK_THAT(faultOfPickle("\x80\x04X\xFF\xFF\xFF\xFF."), mentions("truncated"));
  CHECK_THAT(faultOfPickle("\x80\x04Nr\xFF\xFF\xFF\xFF."), mentions("memo index is out of order"));
  CHECK_THAT(faultOfPickle("\x80\x04j\xFF\xFF\xFF\xFF."), mentions("refers to nothing"));
  CHECK_THAT(faultOfPickle("\x80\x04."), mentions("lacks its operands"));
  CHECK_THAT(faultOfPickle("\x80\x04(Ne."), mentions("lacks its operands"));
  CHECK_THAT(faultOfPickle("\x80\x04]e."), mentions("lacks its mark"));
  CHECK_THAT(faultOfPickle("\x80\x04}Na."), mentions("wrong type"));
  CHECK_THAT(faultOfPickle("\x80\x04}(Nu."), mentions("no value"));
}

TEST_CASE("a pickle cannot exhaust the stack or the memory") {
  CHECK(faultOfPickle("\x80\x04N" + std::string(500'000, '\x85') + ".").empty());
  CHECK_THAT(faultOfPickle("\x80\x04" + std::string(2'000'000, '(')), mentions("nested too deeply"));
  CHECK_THAT(faultOfPickle("\x80\x04" + std::string(2'000'000, 'N')), mentions("nested too deeply"));
  CHECK_THAT(faultOfPickle("\x80\x04]" + repeatedBytes("(NNNNNNNNNNNNNNe", 250'000)), mentions("more objects"));
}

TEST_CASE("a pickle that is no snapshot, or one that holds itself, is refused") {
  CHECK_THROWS_WITH(open(writeFile("\x80\x04]K\x01\x61.")), mentions("not a memory snapshot"));
  CHECK_THROWS_WITH(open(writeFile("\x80\x04}\x8C\x08segments]s.")), mentions("no segments and no history"));
  const std::string cycle =
      "\x80\x04}(\x8C\x08segments]\x8C\x0D"s + "device_traces]\x94(" + repeatedBytes("h\x00"s, 5000) + "eu.";
  CHECK_THROWS_WITH(open(writeFile(cycle)), mentions("repeats its own lists"));
}
