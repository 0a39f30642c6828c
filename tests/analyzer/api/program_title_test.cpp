#include "analyzer/api/program_title.hpp"

#include <gtest/gtest.h>

#include "models/base/strings.hpp"
#include "support/files.hpp"

namespace warpbound {
namespace {

// @ stands for a folder that holds train.py, secret.py and run.sh.
TEST(ProgramTitle, KeepsTheProgramAndItsScriptOrModuleAndNoOtherWord) {
  const TemporaryFolder folder;
  for (const char* name : {"train.py", "secret.py", "run.sh"}) write_file(folder.path() / name, "");
  const std::vector<std::pair<std::string, std::string>> titles{
      {"./app --token secret @/secret.py", "./app"},
      {"./app @/secret.py", "./app"},
      {"python train.py --token secret", "python train.py"},
      {"/opt/bin/python3.12 -u -X secret -Wsecret train.py secret.py", "/opt/bin/python3.12 train.py"},
      {"python -W secret.py train.py", "python train.py"},
      {"python -m vllm.serve secret", "python -m vllm.serve"},
      {"python -um vllm secret", "python -m vllm"},
      {"python -mvllm secret", "python -m vllm"},
      {"python -c secret secret.py", "python"},
      {"python -Bcsecret secret.py", "python"},
      {"python - secret.py", "python"},
      {"python -m", "python"},
      {"env TOKEN=secret OTHER=@/secret.py python train.py secret", "python train.py"},
      {"env -u secret python train.py", "env"},
      {"env -Ssecret=1 secret", "env"},
      {"env TOKEN=secret", "env"},
      {"bash -c @/secret.py", "bash"},
      {"bash @/run.sh secret", "bash @/run.sh"},
      {"torchrun --standalone --nproc-per-node 8 --rdzv-id @/secret.py @/train.py secret", "torchrun @/train.py"},
      {"torchrun --nnodes=2 -m train secret", "torchrun -m train"},
      {"torchrun --new-switch @/train.py secret", "torchrun"},
      {"srun --export=TOKEN=secret python train.py", "srun"}};
  for (const auto& [command, title] : titles) {
    std::vector<std::string> words;
    for (const std::string_view word : split(command, ' '))
      words.push_back(replace_all(std::string(word), "@", folder.path().string()));
    EXPECT_EQ(program_title(words), replace_all(title, "@", folder.path().string()));
  }
}

}  // namespace
}  // namespace warpbound
