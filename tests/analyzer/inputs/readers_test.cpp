#include <gtest/gtest.h>

#include "analyzer/inputs/readers.hpp"
#include "reports/json/format.hpp"
#include "support/files.hpp"
#include "tests/analyzer/inputs/binary_builder.hpp"
#include "tests/models/samples.hpp"

namespace warpbound {
namespace {

class Readers : public testing::Test {
 protected:
  Input input_named(const std::string& name, const std::string& contents) {
    const std::filesystem::path path = folder.path() / name;
    write_file(path, contents);
    Input input = recognise(path);
    EXPECT_TRUE(input.kind == InputKind::unknown || is_of_kind(path, input.kind)) << name;
    return input;
  }
  InputKind kind_of(const std::string& name, const std::string& contents) { return input_named(name, contents).kind; }
  static std::string data_file(const std::string& name) { return read_bytes(WARPBOUND_TEST_DATA "/" + name); }

  TemporaryFolder folder;
  const std::string log =
      "ptxas info    : Compiling entry function 'k' for 'sm_90'\nptxas info    : Used 8 registers\n";
  const std::string code = "__global__ void k() {}\n";
  const std::string ptx = "// Generated\n.version 8.0\n.target sm_90\n";
  const std::string launch = R"({"grid": 1, "block": 32})";
  const std::string cubin = builder::cubin({{}});
};

TEST_F(Readers, KnowAFolderAndWhatIsNothing) {
  EXPECT_EQ(recognise(folder.path()).kind, InputKind::folder);
  EXPECT_EQ(recognise(folder.path() / "missing").kind, InputKind::unknown);
  EXPECT_EQ(kind_of("empty", ""), InputKind::unknown);
  EXPECT_EQ(kind_of("notes.txt", "We ran ptxas today.\n"), InputKind::unknown);
}

TEST_F(Readers, KnowBinariesByContentsOrEnding) {
  const std::string fatbin = builder::fatbin({{cubin}});
  EXPECT_EQ(kind_of("misnamed.cu", cubin), InputKind::binary);
  EXPECT_EQ(kind_of("fat", fatbin), InputKind::binary);
  EXPECT_EQ(kind_of("library", builder::archive({{"k.o", cubin}})), InputKind::binary);
  EXPECT_EQ(kind_of("damaged.CUBIN", "junk"), InputKind::binary);
  EXPECT_EQ(kind_of("k.dll", "MZ header" + fatbin), InputKind::container);
}

TEST_F(Readers, KnowPtxByEndingOrContents) {
  EXPECT_EQ(kind_of("k.ptx", "junk"), InputKind::ptx);
  EXPECT_EQ(kind_of("misnamed.cu", ptx), InputKind::ptx);
  EXPECT_EQ(kind_of("dump", ptx), InputKind::ptx);
}

TEST_F(Readers, KnowSourcesByEndingOpeningOrKernel) {
  EXPECT_EQ(kind_of("k.cuh", "int x;"), InputKind::source);
  EXPECT_EQ(kind_of("k.txt", "/* Licence */\n#include <cmath>\n"), InputKind::source);
  EXPECT_EQ(kind_of("k.txt", "using T = float;\n" + code), InputKind::source);
}

TEST_F(Readers, KnowLaunchFilesEvenWhenBroken) {
  EXPECT_EQ(kind_of("list", "[" + launch + "]"), InputKind::launches);
  EXPECT_EQ(kind_of("broken.jsonc", "grid: 1"), InputKind::launches);
  EXPECT_EQ(kind_of("cut", "{\"grid\": "), InputKind::launches);
}

TEST_F(Readers, ReadReportsAndRecordingsWhateverTheirNames) {
  const auto read_as = [&](InputKind kind, const std::string& contents) {
    const Input input = input_named("saved", contents);
    return input.kind == kind && !input.read(input.path, std::nullopt).kernels.empty();
  };
  EXPECT_TRUE(read_as(InputKind::report, report_json(sample::report_of({sample::built()}))));
  EXPECT_TRUE(read_as(InputKind::recording, data_file("imports/pytorch_trace.json.gz")));
  EXPECT_TRUE(read_as(InputKind::recording, data_file("imports/raw_scaled.csv")));
}

TEST_F(Readers, TakeARecordingsEndingAndThenSayWhatIsWrong) {
  EXPECT_EQ(kind_of("run.ncu-rep", "NVR"), InputKind::recording);
  for (const auto& [name, contents] :
       {std::pair{"other.csv", "a,b\n1,2\n"}, {"trace.json.gz", "junk"}, {"empty.ncu-rep", ""}}) {
    const Input input = input_named(name, contents);
    ASSERT_EQ(input.kind, InputKind::recording) << name;
    EXPECT_THROW(input.read(input.path, std::nullopt), InputError) << name;
  }
}

TEST_F(Readers, ASourceThatQuotesALogIsASource) {
  EXPECT_EQ(kind_of("k.cu", "/*\n" + log + "*/\nint x;"), InputKind::source);
  EXPECT_EQ(kind_of("pasted", "/*\n" + log + "*/\n" + code), InputKind::source);
}

TEST_F(Readers, ALogThatQuotesSourceOrBeginsLikeSomethingElseIsALog) {
  EXPECT_EQ(kind_of("build", "k.cu(1): warning: unused\n  " + code + log), InputKind::log);
  EXPECT_EQ(kind_of("build", "________\n" + log), InputKind::log);
  EXPECT_EQ(kind_of("build", "{\"step\": 1}\n" + log), InputKind::log);
  EXPECT_EQ(kind_of("build.csv", log), InputKind::log);
}

TEST_F(Readers, ALaunchFileWhoseCommentQuotesPtxasIsALaunchFile) {
  EXPECT_EQ(kind_of("launch", "// ptxas info    : Used 8 registers\n" + launch), InputKind::launches);
  EXPECT_EQ(kind_of("launch.json", "/*\n" + log + "*/\n" + launch), InputKind::launches);
}

TEST_F(Readers, ANotebookWithALogIsALog) {
  EXPECT_EQ(kind_of("k.ipynb", R"({"cells": [{"outputs": [{"text": [
    "ptxas info    : Compiling entry function 'k' for 'sm_90'\n",
    "ptxas info    : Used 8 registers\n"]}]}]})"),
            InputKind::log);
}

TEST_F(Readers, ATableAfterAProgramsOutputIsARecording) {
  for (const std::string& output : {log, launch + "\n", code})
    EXPECT_EQ(kind_of("out", output + data_file("imports/raw_scaled.csv")), InputKind::recording) << output;
}

TEST_F(Readers, Utf16ChangesNoKind) {
  for (const std::string& text : {log, code, ptx, launch, data_file("imports/raw_scaled.csv"), report_json({})}) {
    std::string wide = "\xFF\xFE";
    for (const char letter : text) wide += {letter, '\0'};
    EXPECT_EQ(kind_of("wide", wide), kind_of("narrow", text)) << text.substr(0, 40);
  }
}

}  // namespace
}  // namespace warpbound
