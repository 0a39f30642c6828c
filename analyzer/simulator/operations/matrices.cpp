#include <cmath>

#include "analyzer/simulator/code/opcodes.hpp"
#include "analyzer/simulator/operations/families.hpp"

namespace warpbound::sim {
namespace {

constexpr int kTileRows = 8;
constexpr int kLanesPerRow = 4;

enum class Part { a, b, accumulator };

// How a matrix is spread over a warp's registers: in tiles of eight rows, down and then across, four lanes to a row.
// B lies as its transpose. A fragment with more registers than that needs repeats itself.
struct Fragment {
  Type type;
  int rows;
  int columns;
  int run;  // neighbours in a row that one lane holds

  Fragment(Part part, MatrixShape shape, Type element)
      : type(element.element()),
        rows(part == Part::b ? shape.n : shape.m),
        columns(part == Part::accumulator ? shape.n : shape.k),
        run(part == Part::accumulator ? 2 : per_register()) {}

  [[nodiscard]] int per_register() const { return std::max(1, 32 / std::max<int>(1, type.bits)); }
  [[nodiscard]] int per_lane() const { return rows * columns / kWarpSize; }
  [[nodiscard]] int registers() const { return per_lane() / per_register(); }
  [[nodiscard]] bool is_whole() const {
    return type.bits > 0 && type.bits <= 64 && rows > 0 && columns > 0 && rows % kTileRows == 0 &&
           columns % (kLanesPerRow * run) == 0 && registers() > 0;
  }

  // `visit` gets the register, the lane, the bit at which the element starts, and its row and column.
  template <class Visit>
  void each_element(int register_count, Visit visit) const {
    const int tiles_down = rows / kTileRows;
    for (int element = 0; element < register_count * per_register(); ++element) {
      const int tile = element % per_lane() / run;
      for (int lane = 0; lane < kWarpSize; ++lane) {
        visit(element / per_register(), lane, element % per_register() * type.bits,
              tile % tiles_down * kTileRows + lane / kLanesPerRow,
              (tile / tiles_down * kLanesPerRow + lane % kLanesPerRow) * run + element % run);
      }
    }
  }
};

std::vector<double> gathered(const Step& step, int first_input, const Fragment& fragment) {
  std::vector<double> values(static_cast<std::size_t>(fragment.rows) * fragment.columns);
  fragment.each_element(fragment.registers(), [&](int index, int lane, int shift, int row, int column) {
    const Bits bits = step.input(first_input + index)[lane] >> shift;
    values[row * fragment.columns + column] =
        fragment.type.is_floating() ? float_value(bits, fragment.type)
                                    : static_cast<double>(static_cast<std::int64_t>(extended(bits, fragment.type)));
  });
  return values;
}

// D, A, B and C. The wmma for halves names only the types of D and C.
std::array<Fragment, 4> fragments_of_product(const Instruction& in) {
  const MatrixShape shape = shape_of(in);
  const bool names_two = in.name == "wmma" && (in.types[1] == kF32 || in.types[1] == kF16);
  return {Fragment(Part::accumulator, shape, in.types[0]), Fragment(Part::a, shape, names_two ? kF16 : in.types[1]),
          Fragment(Part::b, shape, names_two ? kF16 : in.types[2]),
          Fragment(Part::accumulator, shape, in.types[names_two ? 1 : 3])};
}

void multiply_matrices(Step& step) {
  const std::array<Fragment, 4> parts = fragments_of_product(step.in);
  const std::vector<int>& sizes = step.in.operand_sizes;
  const std::vector<double> a = gathered(step, 0, parts[1]), b = gathered(step, sizes[0], parts[2]),
                            c = gathered(step, sizes[0] + sizes[1], parts[3]);
  const Fragment& d = parts[0];
  const int depth = parts[1].columns;
  const bool differs = step.in.has("xor"), finite = step.in.has("satfinite");
  std::vector<Lanes> results(d.registers());
  d.each_element(d.registers(), [&](int index, int lane, int shift, int row, int column) {
    double total = c[row * d.columns + column];
    for (int k = 0; k < depth; ++k) {
      const double x = a[row * depth + k], y = b[column * depth + k];
      total += differs ? std::abs(x - y) : x * y;
    }
    const double bound = finite ? 0x1p31 : 0x1p62;
    results[index][lane] |=
        (d.type.is_floating() ? float_bits(total, d.type)
                              : static_cast<std::int64_t>(total > -bound ? std::min(total, bound - 1) : -bound))
        << shift;
  });
  for (std::size_t index = 0; index < results.size(); ++index) step.output(index, results[index]);
  step.block.steps += d.rows * d.columns * depth / kWarpSize;
}

void count_only(const Instruction& /*in*/, Operation& operation) {
  operation.run = do_nothing;
  operation.knows_values = false;
}

// Volta's product of halves has a layout of its own.
void choose_matrix_product(const Instruction& in, Operation& operation) {
  const auto parts = fragments_of_product(in);
  const bool is_plain = std::all_of(parts.begin(), parts.end(), [](const Fragment& part) { return part.is_whole(); });
  if (!is_plain || in.operand_sizes.size() != 3) count_only(in, operation);
}

Part part_moved_by(const Instruction& in) { return in.has("a") ? Part::a : in.has("b") ? Part::b : Part::accumulator; }

// wmma.load and wmma.store. The traffic is a request for each tile as it lies in memory.
void move_fragment(Step& step) {
  const Instruction& in = step.in;
  const Part part = part_moved_by(in);
  const Fragment fragment(part, shape_of(in), in.type());
  const bool loads = in.role == Role::load, is_turned = in.has("col") != (part == Part::b);
  const int lines = is_turned ? fragment.columns : fragment.rows, length = is_turned ? fragment.rows : fragment.columns;
  const bool has_stride = in.operand_sizes.size() > (loads ? 0 : 1);
  const Bits stride = has_stride ? low_bits(step.uniform(in.inputs.size() - 1), 32) : length;
  const Bits start = step.addresses(0, in.space)[first_lane(step.mask)];
  const auto bit_of = [&](int line, int at) { return (line * stride + at) * fragment.type.bits; };

  const int run = std::min(fragment.run, length / kLanesPerRow);
  for (int line = 0; line < lines; line += kTileRows) {
    for (int at = 0; at < length; at += kLanesPerRow * run) {
      Lanes addresses;
      for (int lane = 0; lane < kWarpSize; ++lane)
        addresses[lane] =
            start + bit_of(std::min(line + lane / kLanesPerRow, lines - 1), at + lane % kLanesPerRow * run) / 8;
      step.request(loads ? Direction::load : Direction::store, addresses, kAllLanes,
                   std::max(1, run * fragment.type.bits / 8));
    }
  }
  if (!step.operation.is_needed) return;
  std::vector<Lanes> loaded(in.outputs.size());
  const int registers = loads ? static_cast<int>(loaded.size()) : fragment.registers();
  fragment.each_element(registers, [&](int index, int lane, int shift, int row, int column) {
    const Bits bit = is_turned ? bit_of(column, row) : bit_of(row, column);
    Bits value = step.input(index)[lane] >> shift;
    if (!loads) return step.store(lane, start + bit / 8, fragment.type.bytes(), &value);
    step.load(lane, start + bit / 8, fragment.type.bytes(), &value);
    loaded[index][lane] |= low_bits(value >> bit % 8, fragment.type.bits) << shift;
  });
  for (std::size_t index = 0; index < loaded.size(); ++index) step.output(index, loaded[index]);
}

void choose_fragment(const Instruction& in, Operation& operation) {
  if (!Fragment(part_moved_by(in), shape_of(in), in.type()).is_whole()) operation.run = nullptr;
}

// Where the `half` of `lane`'s register lies in a tile of 8 x 8 words of 16 bits, as its row and column.
std::pair<int, int> place_in_tile(int lane, int half, bool transposed) {
  const int row = lane / kLanesPerRow, column = lane % kLanesPerRow * 2 + half;
  return transposed ? std::pair(column, row) : std::pair(row, column);
}

// ldmatrix and stmatrix. Each of the first lanes gives the address of one row.
void move_tiles(Step& step) {
  constexpr int row_bytes = 16;
  const bool loads = step.in.role == Role::load;
  const int tiles = step.operation.choice;
  const Lanes rows = step.addresses(0, step.in.space);
  step.request(loads ? Direction::load : Direction::store, rows,
               static_cast<Mask>(low_bits(kAllLanes, tiles * kTileRows)), row_bytes);
  if (!step.operation.is_needed) return;
  for (int tile = 0; tile < tiles; ++tile) {
    Lanes values = loads ? Lanes{} : step.input(tile);
    for (int lane = 0; lane < kWarpSize; ++lane) {
      for (const int half : {0, 1}) {
        const auto [row, column] = place_in_tile(lane, half, step.operation.second_choice >= 0);
        const Bits address = rows[tile * kTileRows + row] + sizeof(std::uint16_t) * column;
        auto word = static_cast<std::uint16_t>(values[lane] >> 16 * half);
        loads ? step.load(tile * kTileRows + row, address, sizeof word, &word)
              : step.store(tile * kTileRows + row, address, sizeof word, &word);
        values[lane] |= Bits{word} << 16 * half;
      }
    }
    step.output(tile, values);
  }
}

void choose_tiles(const Instruction& in, Operation& operation) {
  operation.choice = 1 << (in.which({"x2", "x4"}) + 1);
  operation.second_choice = in.which({"trans"});
}

void transpose_tile(Step& step) {
  Lanes values{};
  for (int lane = 0; lane < kWarpSize; ++lane) {
    for (const int half : {0, 1}) {
      const auto [row, column] = place_in_tile(lane, half, true);
      values[lane] |= low_bits(step.input(0)[row * kLanesPerRow + column / 2] >> 16 * (column % 2), 16) << 16 * half;
    }
  }
  step.output(0, values);
}

}  // namespace

std::span<const Semantics> matrix_meanings() {
  using enum Takes;
  constexpr std::string_view product = "sync aligned row col m8* m16* m32* rn satfinite xor and popc";
  constexpr std::string_view moved = "a b c d sync aligned row col m8* m16* m32*";
  constexpr std::string_view tiled = "sync aligned m8n8 x1 x2 x4 trans";
  static constexpr Semantics meanings[]{
      {"mma", any, product, multiply_matrices, choose_matrix_product},
      {"mma", any, "*", nullptr, count_only},  // sparse or scaled
      {"wmma.mma", any, product, multiply_matrices, choose_matrix_product},
      {"wmma.load", any, moved, move_fragment, choose_fragment},
      {"wmma.store", any, moved, move_fragment, choose_fragment},
      {"ldmatrix", any, tiled, move_tiles, choose_tiles},
      {"stmatrix", any, tiled, move_tiles, choose_tiles},
      {"movmatrix", any, tiled, transpose_tile},
      {"wgmma.mma_async", any, "*", nullptr, count_only},
      {"wgmma", any, "fence commit_group wait_group sync aligned", do_nothing},
  };
  return meanings;
}

}  // namespace warpbound::sim
