#include "models/base/symbol_size.hpp"

#include <algorithm>
#include <vector>

#include "models/base/strings.hpp"

namespace warpbound {
namespace {

// The size of a part of a symbol. Template parameters are counted apart, because their size depends on where the part
// is printed.
struct Extent {
  double bytes = 1;
  double parameters = 0;

  Extent& operator+=(const Extent& other) {
    bytes += other.bytes;
    parameters += other.parameters;
    return *this;
  }
  friend Extent operator+(Extent a, const Extent& b) { return a += b; }
  [[nodiscard]] Extent times(double factor) const { return {bytes * factor, parameters * factor}; }
  [[nodiscard]] Extent at_least(const Extent& other) const {
    return {std::max(bytes, other.bytes), std::max(parameters, other.parameters)};
  }
};

// Each method is named after the rule of the grammar that it reads, and records the substitution candidates.
class SymbolMeasurer {
 public:
  SymbolMeasurer(std::string_view symbol, bool lists_scopes) : symbol_(symbol), lists_scopes_(lists_scopes) {}

  std::optional<double> measure() {
    rest_ = symbol_;
    numbered_.clear();
    const double pack_before = longest_pack_;
    const Extent whole = encoding();
    // A part that expands a pack may be used again where the pack is longer.
    if (!failed_ && longest_pack_ > pack_before && expands_packs_) return measure();
    if (failed_ || !(rest_.empty() || rest_.starts_with('.'))) return std::nullopt;
    return whole.bytes + whole.parameters;
  }

 private:
  // Lets rules call each other only as deep as real symbols do.
  class Level {
   public:
    explicit Level(SymbolMeasurer& measurer) : depth_(++measurer.depth_) {
      constexpr int deepest = 256;
      if (depth_ > deepest) measurer.fail();
    }
    ~Level() { --depth_; }
    Level(const Level&) = delete;
    Level& operator=(const Level&) = delete;

   private:
    int& depth_;
  };

  Extent fail() {
    failed_ = true;
    rest_ = "";
    return {};
  }

  [[nodiscard]] bool at_any(std::string_view letters, std::size_t ahead = 0) const {
    return ahead < rest_.size() && letters.find(rest_[ahead]) != std::string_view::npos;
  }
  [[nodiscard]] bool at_digit(std::size_t ahead = 0) const { return at_any("0123456789", ahead); }

  bool skip(std::size_t count) {
    rest_.remove_prefix(std::min(count, rest_.size()));
    return true;
  }
  bool take(std::string_view text) { return rest_.starts_with(text) && skip(text.size()); }
  bool take_any(std::string_view letters) { return at_any(letters) && skip(1); }
  // Takes one of the two-letter codes in `codes`, where a space follows each.
  bool take_code(std::string_view codes) {
    return rest_.size() > 1 && contains(codes, concat(rest_.substr(0, 2), " ")) && skip(2);
  }
  void expect(std::string_view text) {
    if (!take(text)) fail();
  }

  std::size_t number(std::string_view digits = "0123456789") {
    constexpr std::size_t beyond_any_symbol = 1 << 30;
    std::size_t value = 0;
    for (; at_any(digits); skip(1)) value = std::min(beyond_any_symbol, value * digits.size() + digits.find(rest_[0]));
    return value;
  }

  Extent numbered(const Extent& part) { return numbered_.emplace_back(part); }

  Extent expanded(const Extent& pattern) {
    expands_packs_ = true;
    return pattern.times(longest_pack_);
  }

  Extent until_end(Extent (SymbolMeasurer::*rule)()) {
    Extent sum;
    while (!failed_ && !take("E")) sum += (this->*rule)();
    return sum;
  }

  Extent encoding() {
    const Level level(*this);
    Extent whole = name();
    const std::optional<Extent> argument = ends_in_arguments_ ? std::optional(largest_argument_) : std::nullopt;
    Extent signature;
    while (!rest_.empty() && !at_any("E.")) signature += type();
    if (!argument) return whole + signature;
    return whole + Extent{signature.bytes} + argument->times(signature.parameters);
  }

  Extent name() {
    const Level level(*this);
    if (take("N")) return nested_name();
    if (take("Z")) return local_name();
    const bool is_reference = !take("St") && at_any("S");
    const Extent head = is_reference ? substitution() : unqualified_name();
    ends_in_arguments_ = false;
    if (!at_any("I")) return head;
    return (is_reference ? head : numbered(head)) + template_arguments();
  }

  Extent nested_name() {
    while (take_any("rVKRO")) continue;
    Extent prefix;
    while (!failed_ && !take("E")) {
      if (take("M")) continue;
      const bool is_numbered = at_any("S");
      const bool is_arguments = at_any("I");
      prefix += is_numbered                      ? substitution()
                : is_arguments                   ? template_arguments()
                : at_any("T")                    ? template_parameter()
                : at_any("D") && at_any("tT", 1) ? type()
                                                 : unqualified_name();
      ends_in_arguments_ = is_arguments;
      if (!is_numbered && !at_any("E")) numbered(prefix);
    }
    return prefix;
  }

  Extent local_name() {
    Extent whole = encoding();
    expect("E");
    ends_in_arguments_ = false;
    if (take("d")) {
      number();
      expect("_");
    }
    if (!take("s")) whole += name();
    discriminator();
    return whole;
  }

  void discriminator() {
    if (!take("_")) return;
    const bool is_long = take("_");
    if (number() >= 10 && is_long) expect("_");
  }

  Extent source_name() {
    const std::size_t length = number();
    if (length == 0 || length > rest_.size()) return fail();
    longest_name_ = std::max(longest_name_, static_cast<double>(length));
    skip(length);
    return {static_cast<double>(length)};
  }

  Extent unqualified_name() {
    Extent whole;
    if (at_digit()) {
      whole = source_name();
    } else if (take("L")) {
      whole = source_name();
      discriminator();
    } else if (at_any("CD") && at_digit(1) && skip(2)) {
      whole = {longest_name_};  // A constructor repeats its class's name.
    } else if (take("CI") && skip(1)) {
      whole = Extent{longest_name_} + type();
    } else if (take("Ul")) {
      whole = until_end(&SymbolMeasurer::type);
      number();
      expect("_");
    } else if (take("Ut")) {
      number();
      expect("_");
      numbered(whole);
    } else if (!take_code(kUnaryOperators) && !take_code(kBinaryOperators) && !take_code("cl nw na dl da ")) {
      return fail();
    }
    while (take("B")) whole += source_name();
    return whole;
  }

  Extent substitution() {
    expect("S");
    if (take_any("tabsiod")) return {};
    const std::size_t place = at_any("_") ? 0 : number("0123456789ABCDEFGHIJKLMNOPQRSTUVWXYZ") + 1;
    expect("_");
    return place < numbered_.size() ? numbered_[place] : fail();
  }

  Extent template_parameter() {
    expect("T");
    number();
    expect("_");
    return {.parameters = 1};
  }

  Extent template_arguments() { return argument_list(false); }

  Extent argument_list(bool is_pack) {
    const Level level(*this);
    skip(1);
    Extent sum, largest;
    double count = 0;
    for (; !failed_ && !take("E"); ++count) {
      const Extent argument = template_argument();
      sum += argument;
      largest = largest.at_least(argument);
    }
    if (is_pack) longest_pack_ = std::max(longest_pack_, count);
    largest_argument_ = largest;
    ends_in_arguments_ = true;
    return sum;
  }

  Extent template_argument() {
    if (at_any("L")) return expression();
    if (at_any("IJ")) return argument_list(true);  // Before the ABI had J, a pack began with I.
    if (!take("X")) return type();
    const Extent value = expression();
    expect("E");
    return value;
  }

  Extent with_any_arguments(const Extent& head) { return at_any("I") ? head + template_arguments() : head; }

  Extent function_type() {
    expect("F");
    take("Y");
    Extent sum;
    while (!failed_ && !take("E") && !take_code("RE OE ")) sum += type();
    return sum;
  }

  Extent type() {
    const Level level(*this);
    if (take_any("vwbcahstijlmxynofdegz") || take_code("Da Dc Dd De Df Dh Di Dn Ds Du ")) return {};
    if (at_any("rVK") || rest_.starts_with("Do")) {
      while (take_any("rVK") || take("Do")) continue;
      return numbered(Extent{} + (at_any("F") ? function_type() : type()));
    }
    if (at_any("S") && !at_any("t", 1)) {
      const Extent known = substitution();
      return at_any("I") ? numbered(known + template_arguments()) : known;
    }
    if (at_any("T")) {
      const Extent parameter = numbered(template_parameter());
      return at_any("I") ? numbered(parameter + template_arguments()) : parameter;
    }
    return numbered(Extent{} + compound_type());
  }

  Extent compound_type() {
    if (take_any("PROCG")) return type();
    if (at_any("F")) return function_type();
    if (take("u")) return source_name();
    if (take("Dp")) return expanded(type());
    if (take("Dt") || take("DT")) return until_end(&SymbolMeasurer::expression);
    Extent whole;
    if (take("M")) {
      whole = type();
    } else if (take("A") || take("Dv")) {
      if (at_digit() || at_any("_")) {
        number();
      } else {
        whole = expression();
      }
      expect("_");
    } else {
      return name();
    }
    return whole + type();
  }

  Extent literal() {
    Extent whole;
    if (take("_Z") || take("Z")) {
      whole = encoding();
    } else {
      whole = type();
      for (; !rest_.empty() && !at_any("E"); skip(1)) ++whole.bytes;
    }
    expect("E");
    return whole;
  }

  Extent unresolved_name() {
    take("on");
    return with_any_arguments(unqualified_name());
  }

  // Compilers have spelled the scope both as a list of names, which ends in E, and as a type.
  Extent scoped_name() {
    const Extent scope = lists_scopes_ && at_digit() ? until_end(&SymbolMeasurer::unresolved_name) : type();
    return scope + unresolved_name();
  }

  Extent expression() {
    const Level level(*this);
    if (take("L")) return literal();
    if (at_any("T")) return template_parameter();
    if (at_digit() || rest_.starts_with("on")) return unresolved_name();
    if (take("sr")) return scoped_name();
    if (take("sp")) return expanded(expression());
    if (take("fp")) {
      number();
      if (!take("T")) expect("_");
      return {};
    }
    if (take_code("st at ")) return Extent{} + type();
    if (take_code("cl il ")) return until_end(&SymbolMeasurer::expression);
    if (take("sP")) return until_end(&SymbolMeasurer::template_argument);
    Extent whole;
    if (const bool is_list = take("tl"); is_list || take_code("cv sc dc cc rc ")) {
      whole = type();
      return whole + (is_list || take("_") ? until_end(&SymbolMeasurer::expression) : expression());
    }
    const int operands = take_code(kUnaryOperators) ? 1 : take_code(kBinaryOperators) ? 2 : take("qu") ? 3 : 0;
    if (operands == 1) take("_");
    for (int operand = 0; operand < operands; ++operand) whole += expression();
    return operands > 0 ? whole : fail();
  }

  static constexpr std::string_view kUnaryOperators = "ps ng ad de co nt pp mm sz az sZ gs ";
  static constexpr std::string_view kBinaryOperators =
      "pl mi ml dv rm an or eo aS pL mI mL dV rM aN oR eO ls rs lS rS eq ne lt gt le ge ss aa oo cm pm pt dt ds ix ";

  std::string_view symbol_;
  std::string_view rest_;
  bool lists_scopes_;
  std::vector<Extent> numbered_;
  Extent largest_argument_;  // This is of the last list of template arguments.
  double longest_pack_ = 1;
  double longest_name_ = 1;
  int depth_ = 0;
  bool ends_in_arguments_ = false;
  bool expands_packs_ = false;
  bool failed_ = false;
};

}  // namespace

std::optional<double> expanded_size(std::string_view symbol) {
  if (!symbol.starts_with("_Z")) return std::nullopt;
  // The two spellings are tried in the demangler's order.
  for (const bool lists_scopes : {true, false}) {
    if (const auto size = SymbolMeasurer(symbol.substr(2), lists_scopes).measure()) return size;
  }
  return std::nullopt;
}

}  // namespace warpbound
