#include "analyzer/inputs/binary/line_table.hpp"

#include <algorithm>
#include <limits>
#include <optional>

#include "analyzer/inputs/binary/cubin.hpp"
#include "analyzer/inputs/binary/elf_file.hpp"

namespace warpbound {
namespace {

// This bounds the work of one look-up, and is far beyond the compiler's limit on nested templates.
constexpr int kDeepestInlining = 4096;

// These are the DWARF opcodes that change the address, the file or the line.
enum class LineOpcode : std::uint8_t {
  extended = 0,
  copy = 1,
  advance_address = 2,
  advance_line = 3,
  set_file = 4,
  constant_advance = 8,
  fixed_advance = 9,
};

enum class ExtendedLineOpcode : std::uint8_t {
  end_sequence = 1,
  set_address = 2,
  // This is NVIDIA's extension. Its operand numbers the row of the sequence at which the following rows were inlined,
  // or is 0 if they were not.
  inlined_call = 0x90,
};

class DwarfCursor {
 public:
  explicit DwarfCursor(ByteView bytes) : bytes_(bytes) {}

  [[nodiscard]] bool at_end() const { return next_ == bytes_.size(); }
  [[nodiscard]] std::uint64_t position() const { return bytes_.origin() + next_; }

  ByteView take(std::uint64_t size) {
    const ByteView part = bytes_.slice(next_, size, "a part of the line table");
    next_ += size;
    return part;
  }

  template <class Value>
  Value fixed() {
    return take(sizeof(Value)).read<Value>(0, "");
  }

  std::string_view text() {
    const std::string_view found = bytes_.text_at(next_, "a name in the line table");
    take(found.size() + 1);
    return found;
  }

  std::uint64_t number() { return leb128(false); }
  // The result is in two's complement, so that sums wrap instead of overflowing.
  std::uint64_t signed_number() { return leb128(true); }

  [[noreturn]] void refuse(std::string_view fault) const {
    throw InputError(concat("corrupt: the line table ", fault, " at byte ", position()));
  }

 private:
  std::uint64_t leb128(bool is_signed) {
    std::uint64_t value = 0;
    for (int bits = 7; bits <= 70; bits += 7) {
      const auto byte = fixed<std::uint8_t>();
      value |= std::uint64_t{byte & 0x7fU} << (bits - 7);
      if ((byte & 0x80) != 0) continue;
      return is_signed && (byte & 0x40) != 0 && bits < 64 ? value | ~std::uint64_t{0} << bits : value;
    }
    refuse("has a number of more than 64 bits");
  }

  ByteView bytes_;
  std::uint64_t next_ = 0;
};

}  // namespace

// Runs the line programs of .debug_line (DWARF 4, section 6.2).
class LineTable::Reader {
 public:
  Reader(ByteView cubin, LineTable& table) : elf_(cubin), table_(table) {}

  void read() {
    const ElfFile::Section* lines = elf_.find(".debug_line");
    const ElfFile::Section* symbols = elf_.find(".symtab");
    if (lines == nullptr || symbols == nullptr) return;
    read_symbols(*symbols);
    const ByteView units = elf_.contents(*lines);
    read_relocations(".rel.debug_line", sizeof(Elf64_Rel), units.origin());
    read_relocations(".rela.debug_line", sizeof(Elf64_Rela), units.origin());
    for (DwarfCursor rest(units); !rest.at_end();) {
      DwarfCursor unit(rest.take(rest.fixed<std::uint32_t>()));
      if (unit.at_end()) continue;  // An empty unit is padding.
      read_header(unit);
      while (!unit.at_end()) run_opcode(unit);
    }
  }

 private:
  struct Relocation {
    Place symbol;
    std::optional<std::uint64_t> addend;  // Without one, the addend is stored in the line table itself.
  };
  struct Header {
    std::uint8_t address_step = 0;
    std::int8_t line_base = 0;
    std::uint8_t line_range = 0;
    std::uint8_t first_special_opcode = 0;
    std::string_view operand_counts;
    std::size_t first_file = 0;
  };
  struct Sequence {
    std::size_t first_row = 0;
    Place place;  // It has no section until a relocation names one. Code that the linker dropped never gets one.
    std::optional<Place> last_rows_place;
    std::uint64_t file = 1;
    std::uint64_t line = 1;
    std::uint64_t inlined_at = 0;
  };

  void read_symbols(const ElfFile::Section& section) {
    const ByteView symbols = elf_.contents(section);
    const ByteView names = elf_.contents(elf_.at(section.header.sh_link));
    const ElfFile::Section* overflow = elf_.find(".symtab_shndx");
    const ByteView large_indices = overflow != nullptr ? elf_.contents(*overflow) : ByteView("");
    for (std::uint64_t index = 0; index < symbols.size() / sizeof(Elf64_Sym); ++index) {
      const auto symbol = symbols.read<Elf64_Sym>(index * sizeof(Elf64_Sym), "a symbol");
      Place place{symbol.st_shndx, symbol.st_value};
      if (symbol.st_shndx == SHN_XINDEX)
        place.section = large_indices.read<std::uint32_t>(4 * index, "a symbol's section");
      symbols_.push_back(place);
      if (ELF64_ST_TYPE(symbol.st_info) == STT_FUNC && place.section != SHN_UNDEF)
        table_.functions_.emplace(elf_.name_at(names, symbol.st_name), place);
    }
  }

  void read_relocations(std::string_view name, std::uint64_t entry_bytes, std::uint64_t table_origin) {
    const ElfFile::Section* section = elf_.find(name);
    if (section == nullptr) return;
    const ByteView entries = elf_.contents(*section);
    for (std::uint64_t at = 0; at < entries.size(); at += entry_bytes) {
      const auto entry = entries.read<Elf64_Rel>(at, "a relocation");
      if (ELF64_R_SYM(entry.r_info) >= symbols_.size())
        throw InputError(concat("corrupt: the relocation at byte ", entries.origin() + at, " names no symbol"));
      Relocation relocation{symbols_[ELF64_R_SYM(entry.r_info)]};
      if (entry_bytes > sizeof entry) relocation.addend = entries.read<std::uint64_t>(at + sizeof entry, "an addend");
      relocations_.emplace(table_origin + entry.r_offset, relocation);
    }
  }

  void read_header(DwarfCursor& unit) {
    const int version = unit.fixed<std::uint16_t>();
    if (version < 2 || version > 4)
      throw InputError(concat("the line table is in DWARF ", version, ", and only versions 2 to 4 can be read"));
    DwarfCursor fields(unit.take(unit.fixed<std::uint32_t>()));
    header_.address_step = fields.fixed<std::uint8_t>();
    fields.take(version == 4 ? 2 : 1);  // Skips the operations per instruction, and whether rows are statements.
    header_.line_base = fields.fixed<std::int8_t>();
    header_.line_range = fields.fixed<std::uint8_t>();
    header_.first_special_opcode = fields.fixed<std::uint8_t>();
    if (header_.line_range == 0 || header_.first_special_opcode == 0) fields.refuse("has an impossible header");
    header_.operand_counts = fields.take(header_.first_special_opcode - 1).bytes();
    header_.first_file = table_.files_.size();
    read_files(fields);
    sequence_ = {.first_row = table_.rows_.size()};
  }

  void read_files(DwarfCursor& fields) {
    std::vector<std::string_view> folders{""};
    for (auto folder = fields.text(); !folder.empty(); folder = fields.text()) folders.push_back(folder);
    for (auto name = fields.text(); !name.empty(); name = fields.text()) {
      const std::uint64_t folder = fields.number();
      if (folder >= folders.size()) fields.refuse("names a folder that it lacks");
      fields.number();  // Skips the file's time.
      fields.number();  // Skips the file's size.
      table_.files_.push_back({folders[folder], name});
    }
  }

  void run_opcode(DwarfCursor& program) {
    const auto opcode = program.fixed<std::uint8_t>();
    if (opcode >= header_.first_special_opcode) {
      const int special = opcode - header_.first_special_opcode;
      advance(special / header_.line_range);
      sequence_.line += header_.line_base + special % header_.line_range;
      add_row(program);
      return;
    }
    switch (static_cast<LineOpcode>(opcode)) {
      case LineOpcode::extended: run_extended_opcode(DwarfCursor(program.take(program.number()))); break;
      case LineOpcode::copy: add_row(program); break;
      case LineOpcode::advance_address: advance(program.number()); break;
      case LineOpcode::advance_line: sequence_.line += program.signed_number(); break;
      case LineOpcode::set_file: sequence_.file = program.number(); break;
      case LineOpcode::constant_advance: advance((255 - header_.first_special_opcode) / header_.line_range); break;
      case LineOpcode::fixed_advance: sequence_.place.address += program.fixed<std::uint16_t>(); break;
      default:
        for (auto left = static_cast<std::uint8_t>(header_.operand_counts[opcode - 1]); left > 0; --left)
          program.number();
    }
  }

  void run_extended_opcode(DwarfCursor operation) {
    switch (operation.fixed<ExtendedLineOpcode>()) {
      case ExtendedLineOpcode::end_sequence:
        end_last_row();
        sequence_ = {.first_row = table_.rows_.size()};
        break;
      case ExtendedLineOpcode::set_address: set_address(operation); break;
      case ExtendedLineOpcode::inlined_call: sequence_.inlined_at = operation.number(); break;
      default: break;
    }
  }

  void set_address(DwarfCursor& operand) {
    const auto found = relocations_.find(operand.position());
    const auto stored = operand.fixed<std::uint64_t>();
    const Relocation relocation = found != relocations_.end() ? found->second : Relocation{};
    sequence_.place = {relocation.symbol.section, relocation.symbol.address + relocation.addend.value_or(stored)};
  }

  void advance(std::uint64_t steps) { sequence_.place.address += steps * header_.address_step; }

  void add_row(const DwarfCursor& program) {
    end_last_row();
    if (sequence_.file == 0 || sequence_.file > table_.files_.size() - header_.first_file)
      program.refuse("names a file that it lacks");
    if (sequence_.inlined_at > table_.rows_.size() - sequence_.first_row) program.refuse("names a call that it lacks");
    Row row{.file = header_.first_file + sequence_.file - 1,
            .line = sequence_.line <= std::numeric_limits<int>::max() ? static_cast<int>(sequence_.line) : 0};
    if (sequence_.inlined_at != 0) {
      row.caller = sequence_.first_row + sequence_.inlined_at - 1;
      row.depth = table_.rows_[row.caller].depth + 1;
      if (row.depth > kDeepestInlining) program.refuse("nests calls too deeply");
    }
    table_.rows_.push_back(row);
    sequence_.last_rows_place = sequence_.place;
  }

  // A row that covers no instruction is there only to be the caller of others.
  void end_last_row() {
    const std::optional<Place>& begin = sequence_.last_rows_place;
    const Place& end = sequence_.place;
    if (begin && begin->section != SHN_UNDEF && begin->section == end.section && begin->address < end.address)
      table_.ranges_.push_back({*begin, end.address, table_.rows_.size() - 1});
  }

  ElfFile elf_;
  LineTable& table_;
  std::vector<Place> symbols_;
  // The key is the offset in the file that a relocation changes.
  std::unordered_map<std::uint64_t, Relocation> relocations_;
  Header header_;
  Sequence sequence_;
};

std::string SourceFrame::path() const {
  if (folder.empty() || file.starts_with('/')) return std::string(file);
  return concat(folder, folder.ends_with('/') ? "" : "/", file);
}

LineTable::LineTable(ByteView cubin) {
  if (!is_cubin(cubin.bytes()) || !ElfFile::can_read(cubin.bytes())) throw InputError("it is not a 64-bit cubin");
  Reader(cubin, *this).read();
  std::sort(ranges_.begin(), ranges_.end(), [](const Range& a, const Range& b) { return a.begin < b.begin; });
}

std::vector<SourceFrame> LineTable::frames_at(std::string_view function, std::uint64_t offset) const {
  const auto start = functions_.find(function);
  if (start == functions_.end()) return {};
  const Place place{start->second.section, start->second.address + offset};
  const auto after = std::upper_bound(ranges_.begin(), ranges_.end(), place,
                                      [](const Place& wanted, const Range& range) { return wanted < range.begin; });
  if (after == ranges_.begin()) return {};
  const Range& range = *std::prev(after);
  if (range.begin.section != place.section || place.address >= range.end) return {};

  std::vector<SourceFrame> frames;
  for (const Row* row = &rows_[range.row];; row = &rows_[row->caller]) {
    frames.push_back({files_[row->file].folder, files_[row->file].name, row->line});
    if (row->depth == 0) return frames;
  }
}

std::vector<std::string_view> LineTable::functions() const {
  std::vector<std::string_view> names;
  for (const auto& function : functions_) names.push_back(function.first);
  return names;
}

}  // namespace warpbound
