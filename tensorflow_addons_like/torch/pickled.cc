#include "tensorflow_addons_like/torch/pickled.h"

#include <bit>
#include <ranges>

namespace tfal::pytorch {
namespace {

using ctc::Hypothesis;

// Python's pickletools describes these opcodes.
constexpr char kBinInt = 'J';
constexpr char kBinFloat = 'G';
constexpr char kBinUnicode8 = '\x8d';
constexpr char kMark = '(';
constexpr char kList = 'l';
constexpr char kStop = '.';

static_assert(std::endian::native == std::endian::little);

template <typename Bits>
void Write(char opcode, Bits bits, std::string& out) {
  out += opcode;
  out.append(reinterpret_cast<const char*>(&bits), sizeof(bits));
}

void Write(int32_t number, std::string& out) { Write(kBinInt, number, out); }

void Write(float number, std::string& out) {
  Write(kBinFloat, __builtin_bswap64(std::bit_cast<uint64_t, double>(number)),
        out);
}

void Write(const std::string& text, std::string& out) {
  Write(kBinUnicode8, uint64_t{text.size()}, out);
  out += text;
}

template <std::ranges::range List>
void Write(const List& list, std::string& out) {
  out += kMark;
  for (const auto& element : list) Write(element, out);
  out += kList;
}

template <typename Field>
auto OfWords(Field field) {
  return [field](const Hypothesis& result) {
    return std::views::transform(*result.words, field);
  };
}

auto Labels(const Hypothesis& result) {
  return std::views::transform(result.tokens, &ctc::Token::label);
}

}  // namespace

std::string Pickled(std::span<const Hypothesis> results,
                    std::optional<int64_t> nbest) {
  std::string out(1, kMark);
  const auto write = [&](auto field) {
    if (!nbest) return Write(std::views::transform(results, field), out);
    out += kMark;
    for (size_t first = 0; first < results.size(); first += *nbest) {
      Write(std::views::transform(results.subspan(first, *nbest), field), out);
    }
    out += kList;
  };
  write(&Hypothesis::text);
  write(Labels);
  write(OfWords(&ctc::Word::text));
  write(OfWords(&ctc::Word::start));
  write(OfWords(&ctc::Word::end));
  write(OfWords(&ctc::Word::confidence));
  out += {kList, kStop};
  return out;
}

}  // namespace tfal::pytorch
