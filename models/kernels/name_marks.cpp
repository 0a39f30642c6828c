#include "models/kernels/name_marks.hpp"

#include <algorithm>
#include <map>
#include <unordered_map>

#include "models/base/demangle.hpp"
#include "models/base/strings.hpp"
#include "models/kernels/kernel_identity.hpp"

namespace warpbound {
namespace {

// Marks are kept short, because they follow a name that already fills its column.
constexpr std::size_t kLongestWord = 24;
constexpr std::size_t kLongestParameters = 40;

struct Spelling {
  std::vector<std::string_view> words;
  std::vector<std::string> telling;
};

// A long word is taken in parts, so that only the one that differs is shown.
void add_word(std::string_view word, std::vector<std::string_view>& words) {
  if (word.size() <= kLongestWord) return words.push_back(word);
  for (std::string_view part : split(word, '_')) {
    for (; !part.empty(); part.remove_prefix(words.back().size())) words.push_back(part.substr(0, kLongestWord));
  }
}

std::vector<std::string_view> words_of(std::string_view name) {
  std::vector<std::string_view> words;
  for (std::size_t begin = 0, end = 0; begin < name.size(); begin = end + 1) {
    end = std::min(name.size(), name.find_first_of(" ,<>():", begin));
    if (end > begin) add_word(name.substr(begin, end - begin), words);
  }
  return words;
}

// Gives each name its word at the first position where the names differ. Names that still agree then get more words.
void find_telling_words(std::vector<Spelling*> all) {
  std::vector<std::pair<std::vector<Spelling*>, std::size_t>> waiting{{std::move(all), 0}};
  while (!waiting.empty()) {
    const auto [alike, place] = std::move(waiting.back());
    waiting.pop_back();
    std::map<std::string_view, std::vector<Spelling*>> by_word;
    for (Spelling* each : alike) by_word[place < each->words.size() ? each->words[place] : ""].push_back(each);
    for (auto& [word, sharing] : by_word) {
      if (word.empty()) continue;
      for (Spelling* each : sharing) {
        if (by_word.size() > 1) each->telling.emplace_back(word);
      }
      if (sharing.size() > 1) waiting.emplace_back(std::move(sharing), place + 1);
    }
  }
}

// Maps each text to the words that tell it from the others.
template <class Value>
std::map<std::string_view, std::string> telling_words(const std::map<std::string, Value>& by_text) {
  std::vector<Spelling> spellings;
  spellings.reserve(by_text.size());
  for (const auto& entry : by_text) spellings.push_back({words_of(entry.first)});
  std::vector<Spelling*> all;
  all.reserve(spellings.size());
  for (Spelling& spelling : spellings) all.push_back(&spelling);
  find_telling_words(std::move(all));
  std::map<std::string_view, std::string> words;
  auto spelling = spellings.begin();
  for (const auto& entry : by_text) words[entry.first] = join((spelling++)->telling, ", ");
  return words;
}

using Overloads = std::map<std::string, std::vector<NameMarks*>>;  // The key is the parameter list.

void mark_overloads(const Overloads& overloads) {
  if (overloads.size() < 2) return;
  auto words = telling_words(overloads);
  for (const auto& [parameters, all_marks] : overloads) {
    for (NameMarks* marks : all_marks)
      marks->parameters =
          parameters.size() <= kLongestParameters ? parameters : concat("(... ", words[parameters], ")");
  }
}

}  // namespace

void mark_similar_names(std::vector<KernelReport>& kernels, const ForEach& for_each) {
  std::vector<std::string> names(kernels.size());
  for_each(kernels.size(), [&](std::size_t index) { names[index] = stable_name(kernels[index].observation); });
  struct NameParts {
    std::string name, label, function, parameters;
    std::vector<NameMarks*> marks;
  };
  std::vector<NameParts> distinct;
  std::unordered_map<std::string_view, std::size_t> places;
  for (std::size_t index = 0; index < kernels.size(); ++index) {
    const auto [place, is_new] = places.try_emplace(names[index], distinct.size());
    if (is_new) distinct.push_back({.name = names[index]});
    distinct[place->second].marks.push_back(&(kernels[index].observation.name_marks = {}));
  }
  for_each(distinct.size(), [&](std::size_t index) {
    NameParts& each = distinct[index];
    const std::string whole = without_return_type(each.name);
    each.label = kernel_label({.name = each.name}, kNarrowestLabel);
    each.parameters = parameter_list(each.name);
    each.function = whole.substr(0, whole.size() - each.parameters.size());
  });

  std::map<std::string, std::map<std::string, Overloads>> by_label;
  for (const NameParts& each : distinct) {
    auto& all = by_label[each.label][each.function][each.parameters];
    all.insert(all.end(), each.marks.begin(), each.marks.end());
  }
  std::vector<const std::map<std::string, Overloads>*> alike;
  alike.reserve(by_label.size());
  for (const auto& entry : by_label) alike.push_back(&entry.second);
  for_each(alike.size(), [&](std::size_t index) {
    const auto& functions = *alike[index];
    for (const auto& entry : functions) mark_overloads(entry.second);
    if (functions.size() < 2) return;
    auto words = telling_words(functions);
    for (const auto& [function, overloads] : functions) {
      for (const auto& entry : overloads) {
        for (NameMarks* marks : entry.second)
          marks->words = words[function].empty() ? "" : concat("[", words[function], "]");
      }
    }
  });
}

}  // namespace warpbound
